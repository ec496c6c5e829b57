"""Blocking work: a few threads that each keep one connection, and others that only wait."""

import asyncio
import functools
import select
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import ParamSpec, TypeVar

from asgiref.sync import sync_to_async
from django.db import close_old_connections, connection

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

# For libraries that block on another server. Made as needed, so one that hangs delays no other.
WAITING_THREADS = ThreadPoolExecutor(256, thread_name_prefix="waiting")


class DatabaseThreads:
    def __init__(self, name: str, size: int) -> None:
        self._executor = ThreadPoolExecutor(size, thread_name_prefix=name)

    async def run(self, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._executor, _tidily, work)


def _tidily(work: Callable[[], Result]) -> Result:
    if _server_has_spoken():
        connection.close()
    try:
        return work()
    finally:
        close_old_connections()


def _server_has_spoken() -> bool:
    """PostgreSQL writes to an idle connection to end it. Looking costs no round trip."""
    if connection.vendor != "postgresql" or connection.connection is None:
        return False
    if connection.connection.closed:
        return True
    waiting = select.poll()
    waiting.register(connection.connection.fileno(), select.POLLIN)
    return bool(waiting.poll(0))


_shared: DatabaseThreads | None = None
_share: ContextVar[asyncio.Semaphore | None] = ContextVar("share", default=None)


@contextmanager
def limited_to(share: asyncio.Semaphore) -> Iterator[None]:
    """Tasks begun here queue for this share of the threads, and so not in front of others."""
    token = _share.set(share)
    try:
        yield
    finally:
        _share.reset(token)


def start_database_threads() -> None:
    """For processes that serve or work. Elsewhere `in_database` uses the caller's connection."""
    global _shared
    _shared = _shared or DatabaseThreads("database", 6)


async def in_database(
    work: Callable[Parameters, Result], *args: Parameters.args, **kwargs: Parameters.kwargs
) -> Result:
    if _shared is None:
        return await sync_to_async(work)(*args, **kwargs)
    async with _share.get() or nullcontext():
        return await _shared.run(functools.partial(work, *args, **kwargs))
