"""How a module says what background work it has. Cheap to import: nothing here knows the queue."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

_worker_name: ContextVar[str] = ContextVar("worker_name")


@dataclass(frozen=True)
class Job:
    """Work that rows in the database ask for.

    `due` is an indexed query for the keys of what is ready now, oldest first; slice it to a few
    hundred. Each attempt has its own key. `perform` does one of them, is safe to repeat, and
    leaves that key no longer due. If it raises and the key is still due, it is tried again later.

    A plain `perform` gets a thread. An async one shares the worker's event loop with hundreds of
    others, so it reaches the database through `core.threads.in_database`.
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


def worker_name() -> str:
    """The worker performing the current job. What it claims is released if that worker dies."""
    return _worker_name.get()


@contextmanager
def working_as(name: str) -> Iterator[None]:
    token = _worker_name.set(name)
    try:
        yield
    finally:
        _worker_name.reset(token)
