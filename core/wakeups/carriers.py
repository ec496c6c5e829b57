"""How an announcement reaches other processes, on each database."""

import contextlib
import errno
import functools
import logging
import os
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Protocol

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection, transaction

logger = logging.getLogger(__name__)


class Carrier(Protocol):
    def send(self, line: str) -> None:
        """Pass the line on if and when the current transaction commits."""

    def lines(self) -> Iterator[str | None]:
        """Lines as they arrive, and None each time listening begins."""


class PostgresChannel:
    def send(self, line: str) -> None:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_notify('signalbox', %s)", [line])

    def lines(self) -> Iterator[str | None]:
        psycopg = import_module("psycopg")  # a server on SQLite never loads it
        while True:
            try:
                with connection.cursor() as cursor:
                    cursor.execute("LISTEN signalbox")
                    yield None
                    for notice in cursor.connection.notifies():
                        yield notice.payload
            except (DatabaseError, InterfaceError, psycopg.Error):
                logger.warning("Lost the database's notifications; listening again.")
                connection.close()
                time.sleep(1)


class Pipes:
    """SQLite's processes share a machine, so each listens on a named pipe in the data folder."""

    def __init__(self, name_of_process: Callable[[], str]) -> None:
        self._folder = Path(settings.DATA_FOLDER) / "wakeups"
        self._folder.mkdir(exist_ok=True)
        self._name_of_process = name_of_process

    @property
    def _own(self) -> Path:
        return self._folder / f"{self._name_of_process()}.pipe"

    def send(self, line: str) -> None:
        transaction.on_commit(functools.partial(self._write_to_others, line), robust=True)

    def lines(self) -> Iterator[str | None]:
        # Named only once it has a reader, since a pipe without one is cleared away.
        unnamed = self._own.with_suffix(".new")
        os.mkfifo(unnamed, 0o600)
        with os.fdopen(os.open(unnamed, os.O_RDWR), encoding="ascii") as pipe:
            unnamed.rename(self._own)
            yield None
            yield from pipe

    def _write_to_others(self, line: str) -> None:
        for pipe in self._folder.iterdir():
            if pipe.suffix == ".pipe" and pipe != self._own:
                _write(pipe, f"{line}\n".encode())


def _write(pipe: Path, line: bytes) -> None:
    try:
        descriptor = os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
    except OSError as error:
        if error.errno == errno.ENXIO:  # its process has ended
            pipe.unlink(missing_ok=True)
        return
    try:
        with contextlib.suppress(BlockingIOError, BrokenPipeError):  # frozen, or just ended
            os.write(descriptor, line)
    finally:
        os.close(descriptor)
