"""How a module says what background work it has. Cheap to import: nothing here knows the queue."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

# How much a sweep reads at a time. What is left over is still due, so the next one finds it.
DUE_AT_ONCE = 500


@dataclass(frozen=True)
class Job:
    """Work that rows in the database ask for, done in pieces that each have one owner.

    `due` is an indexed query for the rows that are ready now, oldest first. `perform` takes the
    keys of one piece, is safe to repeat, and leaves at least the first of them no longer due. A row
    for which it raises is tried again later, alone.

    A plain `perform` is for short database work, and has one thread. One that waits is async:
    it shares the worker's event loop, and reaches the database through `core.threads.in_database`.
    """

    name: str
    due: Callable[[], QuerySet[Any]]
    perform: Callable[..., Awaitable[object] | object]
    # What its rows are called where backlogs are shown.
    backlog: str
    # The field that says when a row became due.
    since: str
    # A field that differs each time that a row becomes due, if `since` will not do.
    attempt: str = ""
    # The field that says whose a row is. Owners take turns.
    owner: str = "brain"
    rows_in_piece: int = 1
    # How many pieces a worker takes at once. One owner gets half of them at most.
    slots: int = 400


def key_of(row_id: UUID, attempt: object) -> str:
    return f"{row_id}/{attempt}"


def id_in(key: str) -> UUID:
    return UUID(key.partition("/")[0])


@dataclass(frozen=True)
class Sweep:
    """Periodic work, done on a thread by one of the workers. It must be safe to repeat."""

    name: str
    every_seconds: float
    perform: Callable[[], object]


@dataclass
class RunningJob:
    """One performance of one job. What it has claimed is released when it is over."""

    name: str
    task: asyncio.Task[None] | None = None
    _uninterrupted: int = 0
    _interrupted: bool = False

    def interrupt(self) -> None:
        """Cancel the job at its next moment outside `uninterrupted`."""
        self._interrupted = True
        if self.task and not self._uninterrupted:
            self.task.cancel()

    @contextmanager
    def uninterrupted(self) -> Iterator[None]:
        self._uninterrupted += 1
        try:
            yield
        finally:
            self._uninterrupted -= 1
            if self._interrupted:
                self.interrupt()


_execution: ContextVar[RunningJob] = ContextVar("execution")


@contextmanager
def working_as(name: str) -> Iterator[RunningJob]:
    execution = RunningJob(name)
    token = _execution.set(execution)
    try:
        yield execution
    finally:
        _execution.reset(token)


def worker_name() -> str:
    """The name under which the current job claims things. It differs for each performance."""
    return _execution.get().name


def uninterrupted() -> AbstractContextManager[None]:
    """Make a stopping worker wait for this part of an async job, such as a call that cannot be
    repeated and the storing of its result."""
    return _execution.get().uninterrupted()
