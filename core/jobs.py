"""How a module says what background work it has. Cheap to import: nothing here knows the queue."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

# How much is read at a time. What is left over is still due, so the next look finds it.
DUE_AT_ONCE = 500


@dataclass(frozen=True)
class Job:
    """Work that rows in the database ask for.

    `due` is an indexed query for the keys of what is ready now, oldest first; slice it to
    `DUE_AT_ONCE`. Each attempt has its own key. `perform` does one of them, is safe to repeat, and
    leaves that key no longer due. If it raises and the key is still due, it is tried again later.

    A plain `perform` is for short database work, and has one thread. One that waits is async:
    it shares the worker's event loop, and reaches the database through `core.threads.in_database`.
    """

    name: str
    due: Callable[[], Iterable[str]]
    perform: Callable[[str], Awaitable[object] | object]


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
