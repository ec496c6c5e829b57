"""Carries exchanges over HTTP, blocking or async, and rides out a server that is away."""

import logging
import random
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache, cached_property, partial
from http import HTTPStatus
from typing import Any, TypeVar

import anyio
import httpx2

from signalbox.credentials import Credentials
from signalbox.errors import Refused, SignalboxError, Unavailable
from signalbox.exchange import Call, Exchange

T = TypeVar("T")
logger = logging.getLogger("signalbox")

FIRST_PAUSE = 0.05
LONGEST_PAUSE = 2.0
WORTH_RETRYING = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS}
# Each wait for a decision holds a connection.
NO_QUEUEING = httpx2.Limits(max_connections=None)


class Transport:
    def __init__(self, credentials: Credentials, *, patience: float, timeout: float) -> None:
        self.url = credentials.url
        self._headers = {"Authorization": f"Bearer {credentials.token}"}
        self._patience = patience
        self._timeout = timeout
        self._tls = _tls_context(secure=self.url.startswith("https:"))
        self._kept: httpx2.AsyncClient | None = None

    @cached_property
    def _http(self) -> httpx2.Client:
        return httpx2.Client(verify=self._tls, limits=NO_QUEUEING)

    def _new_async_http(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(verify=self._tls, limits=NO_QUEUEING)

    def keep_connections(self) -> None:
        """Share them between async calls, which must then come from one loop, until `aclose`."""
        self._kept = self._kept or self._new_async_http()

    async def aclose(self) -> None:
        kept, self._kept = self._kept, None
        self.close()
        if kept:
            await kept.aclose()

    def close(self) -> None:
        if http := vars(self).pop("_http", None):
            http.close()

    def run(self, exchange: Exchange[T]) -> T:
        resume: Callable[[], Call] = partial(next, exchange)
        while True:
            try:
                call = resume()
            except StopIteration as end:
                return end.value  # type: ignore[no-any-return]
            try:
                resume = partial(exchange.send, self.send(call))
            except BaseException as error:  # Ctrl-C too, so that the exchange can tidy up.
                resume = partial(exchange.throw, error)

    async def arun(self, exchange: Exchange[T]) -> T:
        resume: Callable[[], Call] = partial(next, exchange)
        cancelled, is_cancelled = anyio.get_cancelled_exc_class(), False
        # Connections belong to one event loop, and a client may be used from several.
        async with nullcontext(self._kept) if self._kept else self._new_async_http() as http:
            while True:
                try:
                    call = resume()
                except StopIteration as end:
                    return end.value  # type: ignore[no-any-return]
                try:
                    # What a cancelled exchange still sends is its tidying up.
                    with anyio.CancelScope(shield=is_cancelled):
                        resume = partial(exchange.send, await self._asend(http, call))
                except SignalboxError as error:
                    resume = partial(exchange.throw, error)
                except cancelled as cancellation:
                    is_cancelled = True
                    resume = partial(exchange.throw, cancellation)

    def send(self, call: Call) -> Any:
        attempts = Attempts(call, self.url, self._patience)
        while True:
            time.sleep(attempts.pause)
            with attempts.trying():
                return _read(self._http.send(self._request(self._http, call)))

    async def _asend(self, http: httpx2.AsyncClient, call: Call) -> Any:
        attempts = Attempts(call, self.url, self._patience)
        while True:
            await anyio.sleep(attempts.pause)
            with attempts.trying():
                return _read(await http.send(self._request(http, call)))

    def _request(self, http: httpx2.Client | httpx2.AsyncClient, call: Call) -> httpx2.Request:
        try:
            return http.build_request(
                call.method,
                self.url + call.path,
                json=call.body,
                params=call.query,
                headers={**self._headers, **call.headers},
                timeout=httpx2.Timeout(self._timeout, read=self._timeout + call.held_for),
            )
        except (TypeError, ValueError, httpx2.InvalidURL) as error:
            raise SignalboxError(f"Can't send {call.method} {call.path}: {error}") from error


class Attempts:
    """How long to pause before each try at one call, and when to give up."""

    def __init__(self, call: Call, url: str, patience: float) -> None:
        self.pause = call.delay
        self._url = url
        self._deadline = time.monotonic() + (patience if call.patience is None else call.patience)
        self._backoff = FIRST_PAUSE

    @contextmanager
    def trying(self) -> Iterator[None]:
        try:
            yield
        except (httpx2.RequestError, Unavailable) as error:
            problem = f"No answer from {self._url}: {str(error) or type(error).__name__}"
            if time.monotonic() >= self._deadline:
                raise Unavailable(problem) from error
            if self._backoff == FIRST_PAUSE:
                logger.warning("%s. Trying again.", problem)
            # Jitter, so that every waiting agent doesn't return at the same instant.
            self.pause = self._backoff * random.uniform(0.5, 1)
            self._backoff = min(self._backoff * 2, LONGEST_PAUSE)


@cache
def _tls_context(*, secure: bool) -> ssl.SSLContext:
    """Reading certificates is slow, so it is done once. Plain HTTP gets one that trusts nobody."""
    return httpx2.create_ssl_context() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _read(response: httpx2.Response) -> Any:
    status = response.status_code
    if response.is_server_error or status in WORTH_RETRYING:
        raise Unavailable(f"{status} {_complaint(response)}")
    if not response.is_success:
        raise Refused(status, _complaint(response))
    if status == HTTPStatus.NO_CONTENT:
        return None
    try:
        return response.json()
    except ValueError as error:
        raise Unavailable("the reply was cut off, or is not JSON") from error


def _complaint(response: httpx2.Response) -> str:
    if response.has_redirect_location:
        return f"The server has moved to {response.headers['Location']}. Use its new address."
    try:
        return str(response.json()["error"])
    except (ValueError, KeyError, TypeError):
        return response.reason_phrase
