"""Sharing the view threads between callers, so that one that floods holds up only itself.

A caller that is alone has every thread. In company it has an equal part of them. Threads also share
one interpreter, so beside a caller that asks for much less, its requests are spaced out too.
"""

import asyncio
import contextlib
import mmap
import struct
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from core.threads import DatabaseThreads

Result = TypeVar("Result")

# Between one answer and its next request, a caller still counts as being here.
_LINGER_SECONDS = 0.025
# A spaced-out caller gets one part in this many of the processor's time.
_SPACING = 10
_LONGEST_SPACE_SECONDS = 1
# Until it has had this much of that time without a pause, a caller is no flood.
_BURST_SECONDS = 0.1


class _LastLoneRequest:
    """Who last had just one request open, and when. Forked web processes share it, as they do the
    processor. A read that crosses a write costs one misjudged turn, so there is no lock."""

    _FORM = struct.Struct("qd")

    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, self._FORM.size)

    def note(self, name: str) -> None:
        self._FORM.pack_into(self._memory, 0, hash(name), time.monotonic())

    def is_recent_and_not_by(self, name: str) -> bool:
        whose, when = self._FORM.unpack_from(self._memory)
        return bool(whose != hash(name) and time.monotonic() - when < _LINGER_SECONDS)


@dataclass
class _Caller:
    name: str
    unanswered: int = 0
    running: int = 0
    # The processor time that its recent requests took, each.
    cost: float = 0
    spent: float = 0
    started_at: float = 0
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    answered: asyncio.Event = field(default_factory=asyncio.Event)
    leaving: asyncio.TimerHandle | None = None

    def metered(self, work: Callable[[], Result]) -> Result:
        before = time.thread_time()
        try:
            return work()
        finally:
            taken = time.thread_time() - before
            self.cost = (self.cost + taken) / 2 if self.cost else taken
            self.spent += taken


class SharedThreads(DatabaseThreads):
    def __init__(self, name: str, size: int) -> None:
        super().__init__(name, size)
        self._size = size
        self._callers: dict[str, _Caller] = {}
        self._lone_request = _LastLoneRequest()

    @property
    def is_busy(self) -> bool:
        return any(caller.unanswered for caller in self._callers.values())

    async def run_for(self, name: str, work: Callable[[], Result]) -> Result:
        caller = self._callers.get(name) or self._callers.setdefault(name, _Caller(name))
        if caller.leaving:
            caller.leaving.cancel()
        if not caller.unanswered:
            self._lone_request.note(name)
        caller.unanswered += 1
        try:
            await self._take_turn(caller)
            try:
                return await self.run(lambda: caller.metered(work))
            finally:
                caller.running -= 1
                caller.answered.set()
        finally:
            caller.unanswered -= 1
            if not caller.unanswered:
                self._lone_request.note(name)
                loop = asyncio.get_running_loop()
                caller.leaving = loop.call_later(_LINGER_SECONDS, self._callers.pop, name)

    async def _take_turn(self, caller: _Caller) -> None:
        # Counted on arrival, since each answer lowers it for the moment until the next request.
        asked = caller.unanswered
        async with caller.queue:
            while (delay := self._delay_of(caller, asked)) > 0:
                caller.answered.clear()
                with contextlib.suppress(TimeoutError):
                    # No longer than it takes the others to leave.
                    async with asyncio.timeout(min(delay, _LINGER_SECONDS)):
                        await caller.answered.wait()
            caller.running += 1
            caller.started_at = time.monotonic()

    def _delay_of(self, caller: _Caller, asked: int) -> float:
        # Never one alone, or a caller's slow request would hold up its next.
        if caller.running >= max(2, self._size // len(self._callers)):
            return _LINGER_SECONDS
        others = (each for each in self._callers.values() if each is not caller)
        asks_much_more = asked > 1 and (
            any(2 * other.unanswered <= asked for other in others)
            or self._lone_request.is_recent_and_not_by(caller.name)
        )
        if not asks_much_more or caller.spent < _BURST_SECONDS:
            return 0
        space = min(caller.cost * _SPACING, _LONGEST_SPACE_SECONDS)
        return caller.started_at + space - time.monotonic()
