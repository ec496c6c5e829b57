"""More web processes on the same port, since one Python process can use only one core."""

import contextlib
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator

from django.conf import settings
from django.db import connection

from core.errors import Invalid

# Each may open 15 connections, and PostgreSQL allows 100 unless it is told otherwise.
_MOST_BY_DEFAULT = 3


def web_process_count() -> int:
    """Only Linux spreads connections over a shared port, and SQLite has one writer at a time."""
    if settings.WEB_PROCESSES > 1 and sys.platform != "linux":
        raise Invalid("SIGNALBOX_WEB_PROCESSES can be above 1 only on Linux.")
    if settings.WEB_PROCESSES > 0:
        return int(settings.WEB_PROCESSES)
    if sys.platform == "linux" and connection.vendor == "postgresql":
        return min(len(os.sched_getaffinity(0)), _MOST_BY_DEFAULT)
    return 1


@contextlib.contextmanager
def forked(count: int, serve: Callable[[], None]) -> Iterator[Callable[[], None]]:
    """Run `serve` in this many copies of a process that has no threads or connections yet.

    Yields a function that tells them to stop.
    """
    fork = multiprocessing.get_context("fork")
    copies = [fork.Process(target=serve, name="web") for _ in range(count)]
    for copy in copies:
        copy.start()

    def tell_to_stop() -> None:
        for copy in copies:
            copy.terminate()

    try:
        yield tell_to_stop
    finally:
        tell_to_stop()
        for copy in copies:
            copy.join()
