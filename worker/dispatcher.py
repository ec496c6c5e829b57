"""Turns what is due into jobs, when told to look and every so often regardless."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress

from core import wakeups
from core.jobs import Job
from core.threads import DatabaseThreads

LOOK_EVERY_SECONDS = 1.0
OFFER_AGAIN_SECONDS = 2.0


class Dispatcher:
    def __init__(self, jobs: Iterable[Job], threads: DatabaseThreads) -> None:
        self._threads = threads
        self._hints = {job.name: asyncio.Event() for job in jobs}
        self._offered: dict[str, dict[str, float]] = {name: {} for name in self._hints}

    def hint(self, name: str) -> None:
        if name in self._hints:
            self._hints[name].set()

    async def listen(self) -> None:
        with wakeups.listening("work") as heard:
            while True:
                if message := await heard.next(timeout=60):
                    self.hint(message.payload)

    async def dispatch(
        self,
        job: Job,
        has_room: Callable[[Job], bool],
        offer: Callable[[str, str], Awaitable[None]],
    ) -> None:
        """Offer what is due, as far as there is room, then wait for a reason to look again."""
        hint = self._hints[job.name]
        hint.clear()
        if has_room(job):
            offered = self._recently_offered(job)
            for key in await self._threads.run(lambda: list(job.due())):
                if key not in offered and has_room(job):
                    await offer(job.name, key)
                    offered[key] = time.monotonic()
                    hint.set()  # `due` gives a slice, so there may be more behind these
        with suppress(TimeoutError):
            async with asyncio.timeout(LOOK_EVERY_SECONDS):
                await hint.wait()

    def _recently_offered(self, job: Job) -> dict[str, float]:
        since = time.monotonic() - OFFER_AGAIN_SECONDS
        recent = {key: at for key, at in self._offered[job.name].items() if at > since}
        self._offered[job.name] = recent
        return recent
