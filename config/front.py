"""The ASGI front: Django's views run on a few threads, and waiting happens on the event loop.

Django's own ASGI handler gives each request a new thread and so a new connection, and a WSGI
bridge holds a thread for as long as a stream is open. Here an idle stream costs one coroutine.
"""

import asyncio
import contextlib
import functools
import io
from collections.abc import AsyncIterator, Awaitable, Iterator

from django.core.handlers.asgi import ASGIRequest
from django.core.handlers.base import BaseHandler
from django.http import HttpResponse, HttpResponseBase, JsonResponse, StreamingHttpResponse

from core import limits
from core.errors import Invalid, SignalboxError, TooLarge
from core.handover import Handover, Message, Receive, Send
from core.streams import SERVER_STOPPING
from core.threads import DatabaseThreads

_VIEW_THREADS = 8
# Past the limit a body is read and dropped, since a client that is cut off never sees why.
_DISCARDED_BYTES = 8 * limits.BODY_BYTES


class Front:
    def __init__(self) -> None:
        self._django = BaseHandler()
        self._django.load_middleware()
        self._threads = DatabaseThreads("view", _VIEW_THREADS)
        self._closing = asyncio.Event()

    def end_streams(self) -> None:
        """Let the server stop. Clients reconnect, and read what they missed."""
        self._closing.set()

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        try:
            request = await _read_request(scope, receive)
        except SignalboxError as refusal:
            response: HttpResponseBase = JsonResponse({"error": str(refusal)})
            response.status_code = refusal.status
        except ConnectionAbortedError:
            return
        else:
            response = await self._threads.run(
                functools.partial(self._django.get_response, request)
            )
        if isinstance(response, Handover):
            await self._until_closing(response.answer(scope, receive, send))
            return
        await send(_head_of(response))
        if isinstance(response, StreamingHttpResponse):
            await self._stream(response, receive, send)
        elif isinstance(response, HttpResponse):
            await send({"type": "http.response.body", "body": response.content})

    async def _until_closing(self, work: Awaitable[None]) -> None:
        working, closing = asyncio.ensure_future(work), asyncio.create_task(self._closing.wait())
        try:
            await asyncio.wait([working, closing], return_when=asyncio.FIRST_COMPLETED)
        finally:
            working.cancel()
            closing.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await working

    async def _stream(self, response: StreamingHttpResponse, receive: Receive, send: Send) -> None:
        sending = asyncio.create_task(self._send_chunks(response, send))
        endings = [asyncio.ensure_future(receive()), asyncio.create_task(self._closing.wait())]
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


async def _read_request(scope: Message, receive: Receive) -> ASGIRequest:
    body = io.BytesIO()
    try:
        request = ASGIRequest(scope, body)
    except UnicodeDecodeError:
        raise Invalid("The query string is not valid UTF-8.") from None
    size = 0
    while size <= _DISCARDED_BYTES:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ConnectionAbortedError
        size += len(chunk := message.get("body", b""))
        if size <= limits.BODY_BYTES:
            body.write(chunk)
        if not message.get("more_body"):
            break
    if size > limits.BODY_BYTES:
        raise TooLarge(f"A request may hold at most {limits.BODY_BYTES // limits.MEBIBYTE} MiB.")
    request.META["CONTENT_LENGTH"] = str(body.tell())  # a chunked request declares none
    body.seek(0)
    return request


def _head_of(response: HttpResponseBase) -> Message:
    headers = [(name.encode(), value.encode("latin-1")) for name, value in response.items()]
    headers += [(b"Set-Cookie", each.OutputString().encode()) for each in response.cookies.values()]
    return {"type": "http.response.start", "status": response.status_code, "headers": headers}
