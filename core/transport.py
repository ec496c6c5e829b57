"""HTTP that connects only to addresses the guard has just checked. Loaded on first use."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from urllib.parse import urlsplit

import httpx2

from core.addresses import Unreachable, check_address
from core.errors import Invalid, TooLarge
from core.outbound import Answer, Call

# At INFO the library logs each URL, and a query string may hold a secret.
logging.getLogger("httpx2").setLevel(logging.WARNING)


@cache
def tls_context() -> ssl.SSLContext:
    """Shared, because reading the trusted certificates costs more than most calls."""
    return httpx2.create_ssl_context()


class GuardedTransport(httpx2.AsyncHTTPTransport):
    """Use one for each host: connections are pooled by address, and verified for one name."""

    def __init__(self, max_answer_bytes: int) -> None:
        super().__init__(verify=tls_context())
        self._max_answer_bytes = max_answer_bytes

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        response = await self._send_to_checked_address(request)
        headers = response.headers.copy()
        headers.pop("Content-Encoding", None)
        body = _LimitedBody(response, request.url.host, self._max_answer_bytes)
        return httpx2.Response(response.status_code, headers=headers, stream=body)

    async def _send_to_checked_address(self, request: httpx2.Request) -> httpx2.Response:
        *preferred, last = await asyncio.to_thread(check_address, str(request.url))
        for address in preferred:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                return await super().handle_async_request(_pinned(request, address))
        return await super().handle_async_request(_pinned(request, last))


@dataclass
class _LimitedBody(httpx2.AsyncByteStream):
    """Inflates the body here, so that the limit is on what it takes in memory."""

    response: httpx2.Response
    host: str
    limit: int

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self.response.aiter_bytes():
            size += len(chunk)
            if size > self.limit:
                raise TooLarge(f"{self.host} answered with more than {self.limit:,} bytes.")
            yield chunk

    async def aclose(self) -> None:
        await self.response.aclose()


def _pinned(request: httpx2.Request, address: str) -> httpx2.Request:
    """The same request sent to one address. The Host header and the certificate keep the name."""
    return httpx2.Request(
        request.method,
        request.url.copy_with(host=address),
        headers=request.headers,
        stream=request.stream,
        extensions={**request.extensions, "sni_hostname": request.url.raw_host.decode()},
    )


async def exchange(call: Call) -> Answer:
    client = httpx2.AsyncClient(
        transport=GuardedTransport(call.max_answer_bytes),
        headers={"User-Agent": "Signalbox"},
        timeout=httpx2.Timeout(None, connect=10),
        trust_env=False,  # A proxy would look the host up again.
    )
    host = urlsplit(call.url).hostname
    try:
        async with asyncio.timeout(call.timeout), client:
            response = await client.request(
                call.method, call.url, headers=call.headers, content=call.body or None
            )
    except TimeoutError:
        raise Unreachable(f"{host} did not answer within {call.timeout:g} seconds.") from None
    except (httpx2.InvalidURL, httpx2.LocalProtocolError, UnicodeError):
        # The library's message would quote the value, which may be a secret.
        raise Invalid("The address or a header holds characters that HTTP cannot carry.") from None
    except httpx2.HTTPError as error:
        cause = str(error) or type(error).__name__
        raise Unreachable(f"The call to {host} failed: {cause}") from None
    return Answer(response.status_code, response.text)
