"""The ASGI front: Django's views run on a few threads, and waiting happens on the event loop.

Django's own ASGI handler gives each request a new thread and so a new connection, and a WSGI
bridge holds a thread for as long as a stream is open. Here an idle stream costs one coroutine.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse

from config.admission import admit
from config.sharing import SharedThreads
from config.wsgi_environ import Environ
from core.handover import Handover, Message, Receive, Send
from core.redirects import RedirectAfter
from core.stopping import end_waits
from core.streams import SERVER_STOPPING
from core.threads import start_database_threads

_VIEW_THREADS = 8


class Front:
    def __init__(self, views: Callable[..., HttpResponseBase]) -> None:
        """`views` is Django's WSGI application."""
        self._views = views
        self._threads = SharedThreads("view", _VIEW_THREADS)
        self._closing = asyncio.Event()

    @property
    def is_busy(self) -> bool:
        return self._threads.is_busy

    def end_streams(self) -> None:
        """Let the server stop. Long polls are answered, and event streams' clients reconnect."""
        self._closing.set()
        end_waits()

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        start_database_threads()
        if scope["type"] == "http":
            await self._answer(scope, receive, send)
        elif scope["type"] == "lifespan":
            await self._live(receive, send)
        else:
            await send({"type": "websocket.close"})

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        await send({"type": "lifespan.startup.complete"})
        await receive()
        self.end_streams()
        await send({"type": "lifespan.shutdown.complete"})

    def _respond(self, environ: Environ) -> HttpResponseBase:
        response = self._views(environ, lambda status, headers: None)
        if not response.streaming:
            response.close()
        return response

    async def _answer(self, scope: Message, receive: Receive, send: Send) -> None:
        try:
            response = await admit(scope, receive, self._threads, self._respond)
        except ConnectionAbortedError:
            return
        if isinstance(response, Handover):
            await response.answer(scope, receive, send)
            return
        if isinstance(response, RedirectAfter):
            await response.errand()
        await send(_head_of(response))
        if isinstance(response, StreamingHttpResponse):
            await self._stream(response, receive, send)
        elif isinstance(response, HttpResponse):
            await send({"type": "http.response.body", "body": response.content})

    async def _stream(self, response: StreamingHttpResponse, receive: Receive, send: Send) -> None:
        sending = asyncio.create_task(self._send_chunks(response, send))
        endings: list[asyncio.Future[Any]] = [asyncio.ensure_future(receive())]
        if response.get("Content-Type") == "text/event-stream":  # any other would pass for whole
            endings.append(asyncio.create_task(self._closing.wait()))
        try:
            await asyncio.wait([sending, *endings], return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in (sending, *endings):
                task.cancel(SERVER_STOPPING if self._closing.is_set() else None)
            try:
                with contextlib.suppress(asyncio.CancelledError):
                    await sending
            finally:
                await self._threads.run(response.close)
        with contextlib.suppress(RuntimeError):  # the client has gone
            await send({"type": "http.response.body", "body": b""})

    async def _send_chunks(self, response: StreamingHttpResponse, send: Send) -> None:
        content = response.streaming_content
        chunks = content if isinstance(content, AsyncIterator) else self._off_the_loop(content)
        async for chunk in chunks:
            await send({"type": "http.response.body", "body": chunk, "more_body": True})

    async def _off_the_loop(self, chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
        while (chunk := await self._threads.run(lambda: next(chunks, None))) is not None:
            yield chunk


def _head_of(response: HttpResponseBase) -> Message:
    headers = [(name.encode(), value.encode("latin-1")) for name, value in response.items()]
    headers += [(b"Set-Cookie", each.OutputString().encode()) for each in response.cookies.values()]
    return {"type": "http.response.start", "status": response.status_code, "headers": headers}
