"""Turns what is due into jobs, when told to look and every so often regardless."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from functools import partial

from core import wakeups
from core.jobs import Job
from core.threads import DatabaseThreads
from worker.pieces import Piece, pieces_due
from worker.slots import Slots

LOOK_EVERY_SECONDS = 1.0
OFFER_AGAIN_SECONDS = 2.0
# A busy worker's looks take longer. Resting in proportion makes them fewer, and each finds more.
REST_PER_LOOK = 4
LONGEST_REST_SECONDS = 0.1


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

    def note_room(self, ended: Piece) -> None:
        """What the piece left undone can be offered again at once."""
        for key in ended.keys[1:]:
            self._offered[ended.job.name].pop(key, None)
        self.hint(ended.job.name)

    async def dispatch(
        self, job: Job, slots: Slots, offer: Callable[[Piece], Awaitable[None]]
    ) -> None:
        """Offer what is due, as far as there is room, then wait for a reason to look again."""
        hint = self._hints[job.name]
        hint.clear()
        offered, full = self._recently_offered(job), slots.full_owners()
        look = partial(pieces_due, job, but_for_owners=full, but_for_keys=set(offered))
        began = time.monotonic()
        pieces = await self._threads.run(look)
        rest = min((time.monotonic() - began) * REST_PER_LOOK, LONGEST_REST_SECONDS)
        for piece in pieces:
            if slots.has_room_for(piece.owner):
                offered.update(dict.fromkeys(piece.keys, time.monotonic()))
                await offer(piece)
                await asyncio.sleep(0)  # for it to take its slot
                hint.set()  # there may be more behind these
        await asyncio.sleep(rest)
        with suppress(TimeoutError):
            async with asyncio.timeout(LOOK_EVERY_SECONDS):
                await hint.wait()

    def _recently_offered(self, job: Job) -> dict[str, float]:
        since = time.monotonic() - OFFER_AGAIN_SECONDS
        recent = {key: at for key, at in self._offered[job.name].items() if at > since}
        self._offered[job.name] = recent
        return recent
