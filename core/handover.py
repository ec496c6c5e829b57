"""How a view, having checked a request, passes it to an ASGI application to answer."""

from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

from django.http import HttpResponse

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Message, Receive, Send], Awaitable[None]]


class Handover(HttpResponse):
    """The ASGI front runs the application on the event loop, in place of sending this."""

    def __init__(self, application: Application, request_body: bytes) -> None:
        super().__init__()
        self._application = application
        self._unread = [{"type": "http.request", "body": request_body}]

    async def answer(self, scope: Message, receive: Receive, send: Send) -> None:
        async def receive_from_the_start() -> Message:
            return self._unread.pop() if self._unread else await receive()

        await self._application(scope, receive_from_the_start, send)
