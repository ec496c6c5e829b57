"""How a worker shares one job's slots, and its database threads, between owners."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from inspect import iscoroutinefunction

from core.jobs import Job
from core.threads import limited_to

# One can compute while the other waits for the database.
THREADS_OF_EACH_OWNER = 2


@dataclass
class _Share:
    slots: int = 0
    threads: asyncio.Semaphore = field(
        default_factory=lambda: asyncio.Semaphore(THREADS_OF_EACH_OWNER)
    )


class Slots:
    def __init__(self, job: Job) -> None:
        self._free = job.slots
        # Plain pieces queue for one thread, so with one each the owners take turns on it.
        self._most_each = job.slots if iscoroutinefunction(job.perform) else 1
        self._shares: dict[str, _Share] = {}

    def has_room_for(self, owner: str) -> bool:
        """Nobody takes more than they leave free, so a few busy owners never fill a worker."""
        held = self._shares[owner].slots if owner in self._shares else 0
        return held < min(self._free, self._most_each)

    def full_owners(self) -> list[str]:
        return [owner for owner in self._shares if not self.has_room_for(owner)]

    @contextmanager
    def taken_by(self, owner: str) -> Iterator[None]:
        share = self._shares.setdefault(owner, _Share())
        share.slots += 1
        self._free -= 1
        try:
            with limited_to(share.threads):
                yield
        finally:
            share.slots -= 1
            self._free += 1
            if not share.slots:
                del self._shares[owner]
