"""Taking in a request's body: a little from anyone, and more only from a caller that we know."""

import asyncio
import contextlib
import functools
import logging
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from typing import IO

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.core.handlers.wsgi import WSGIRequest
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse, parse_cookie

from accounts.authentication import actor_of_key, memberships_of_token
from accounts.secrets import TOKEN_PREFIX
from api.otlp.views import export_refusal, is_export
from api.views import bearer_secret
from config.sharing import SharedThreads
from config.wsgi_environ import Environ, environ_of
from console.errors import error_response
from core import limits
from core.errors import SignalboxError, TooLarge, Unauthenticated
from core.handover import Message, Receive
from core.text import is_storable
from core.threads import DatabaseThreads

logger = logging.getLogger(__name__)

# A refused body is read and dropped, since a client that is cut off never sees why.
_DISCARDED_BYTES = 8 * limits.BODY_BYTES
_STALLED_SECONDS = 30
_SLOWEST_BYTES_A_SECOND = limits.KIBIBYTE
_ADVICE = {
    401: {"WWW-Authenticate": "Bearer"},
    408: {"Connection": "close"},
    503: {"Retry-After": "2"},
}


class _Stalled(SignalboxError):
    status = 408


async def admit(
    scope: Message,
    receive: Receive,
    threads: SharedThreads,
    respond: Callable[[Environ], HttpResponseBase],
) -> HttpResponseBase:
    """Read the body and have the request answered, or refuse it."""
    # A large body waits on disk, so that only as many are in memory as there are threads.
    with tempfile.SpooledTemporaryFile(limits.MEBIBYTE) as body:
        try:
            scope["query_string"].decode()
        except UnicodeDecodeError:
            return JsonResponse({"error": "The query string is not valid UTF-8."}, status=400)
        environ, chunks = environ_of(scope, body), _chunks(receive)
        try:
            await _keep(environ, chunks, body, threads)
        except SignalboxError as error:
            status, message = error.status, error.message
        except ConnectionAbortedError:
            raise
        except (OSError, OperationalError, InterfaceError):
            logger.exception("A large request could not be taken in.")
            status, message = 503, "Nothing was stored. Try again shortly."
        else:
            return await threads.run_for(_caller_of(environ), functools.partial(respond, environ))
    with contextlib.suppress(_Stalled):
        async for _ in chunks:
            pass
    return await threads.run(functools.partial(_refusal, WSGIRequest(environ), status, message))


def _caller_of(environ: Environ) -> str:
    """Unchecked, since a made-up secret buys only a quick refusal."""
    if secret := environ.get("HTTP_AUTHORIZATION", "").partition(" ")[2].strip():
        return str(secret)
    cookies = parse_cookie(environ.get("HTTP_COOKIE", ""))
    return str(cookies.get(settings.SESSION_COOKIE_NAME) or environ["REMOTE_ADDR"])


async def _chunks(receive: Receive) -> AsyncIterator[bytes]:
    size, has_more, began = 0, True, time.monotonic()
    while has_more and size <= _DISCARDED_BYTES:
        behind = time.monotonic() - began - size / _SLOWEST_BYTES_A_SECOND
        try:
            async with asyncio.timeout(_STALLED_SECONDS - max(behind, 0)):
                message = await receive()
        except TimeoutError:
            raise _Stalled("The request's body stopped arriving, or came too slowly.") from None
        if message["type"] == "http.disconnect":
            raise ConnectionAbortedError
        chunk, has_more = message.get("body", b""), message.get("more_body", False)
        size += len(chunk)
        yield chunk


async def _keep(
    environ: Environ, chunks: AsyncIterator[bytes], body: IO[bytes], threads: DatabaseThreads
) -> None:
    size = 0
    async for chunk in chunks:
        if size <= limits.STRANGER_BODY_BYTES < size + len(chunk):
            await threads.run(functools.partial(_require_known_caller, WSGIRequest(environ)))
        size += len(chunk)
        if size > limits.BODY_BYTES:
            most = limits.BODY_BYTES // limits.MEBIBYTE
            raise TooLarge(f"A request may hold at most {most} MiB.")
        body.write(chunk)
    environ["CONTENT_LENGTH"] = str(size)  # a chunked request declares none
    body.seek(0)


def _require_known_caller(request: HttpRequest) -> None:
    """Any working secret or session will do. What its holder may do is for the view to say."""
    session = request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
    if session and is_storable(session) and SESSION_KEY in SessionStore(session):
        return
    if request.path.startswith("/console/"):
        raise Unauthenticated("Sign in, then send this again.")
    secret = bearer_secret(request)
    (memberships_of_token if secret.startswith(TOKEN_PREFIX) else actor_of_key)(secret)


def _refusal(request: HttpRequest, status: int, message: str) -> HttpResponse:
    response = (export_refusal if is_export(request) else error_response)(request, status, message)
    for name, value in _ADVICE.get(status, {}).items():
        response[name] = value
    return response
