"""Waits that end early when the server is told to stop, so that their callers get an answer."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

_waits: set[asyncio.Timeout] = set()
_is_stopping = False


@contextlib.asynccontextmanager
async def until_stopping() -> AsyncIterator[None]:
    """Leave the block quietly if the server stops. What follows it says how things stand."""
    wait = asyncio.timeout(0 if _is_stopping else None)
    try:
        async with wait:
            _waits.add(wait)
            yield
    except TimeoutError:
        if not wait.expired():
            raise
    finally:
        _waits.discard(wait)


def end_waits() -> None:
    """Call on the web server's event loop."""
    global _is_stopping
    _is_stopping = True
    for wait in _waits:
        if not wait.expired():
            wait.reschedule(0)
