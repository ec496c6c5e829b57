"""Taking programs' requests past the middleware that only a browser needs."""

from collections.abc import Callable
from typing import cast

from django.core.handlers.base import BaseHandler
from django.core.handlers.exception import convert_exception_to_response
from django.http import HttpRequest, HttpResponseBase

from config.outages import DatabaseOutages

Handler = Callable[[HttpRequest], HttpResponseBase]

# Nothing outside these reads a cookie, so nothing outside them can be forged from another site.
_FOR_BROWSERS = ("/console/", "/static/", "/docs")


def past_browser_middleware(through_the_rest: Handler) -> Handler:
    """Middleware. Those listed after it see only the console's requests."""
    straight_to_view = cast(Handler, convert_exception_to_response(_Views().respond))

    def respond(request: HttpRequest) -> HttpResponseBase:
        is_for_browser = request.path_info.startswith(_FOR_BROWSERS)
        return through_the_rest(request) if is_for_browser else straight_to_view(request)

    return respond


class _Views(BaseHandler):
    def __init__(self) -> None:
        self._view_middleware: list[object] = []
        self._template_response_middleware: list[object] = []
        self._exception_middleware = [DatabaseOutages(self.respond).process_exception]

    def respond(self, request: HttpRequest) -> HttpResponseBase:
        response: HttpResponseBase = self._get_response(request)  # type: ignore[attr-defined]
        return response
