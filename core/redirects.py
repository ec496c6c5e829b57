"""How a view has another server called on its behalf, without its thread waiting."""

from collections.abc import Awaitable, Callable

from django.http import HttpResponseRedirect


class RedirectAfter(HttpResponseRedirect):
    """The ASGI front awaits `errand` on the event loop, and then sends this."""

    def __init__(self, errand: Callable[[], Awaitable[object]], url: str) -> None:
        super().__init__(url)
        self.errand = errand
