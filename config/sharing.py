"""Sharing the view threads between callers, so that one that floods holds up only itself.

A caller that is alone has every thread. In company it has an equal part of them. Threads also share
one interpreter, so beside a caller that asks for much less, its requests are spaced out too.
"""

import asyncio
import contextlib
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


@dataclass
class _Caller:
    unanswered: int = 0
    running: int = 0
    # The processor time that its recent requests took, each.
    cost: float = 0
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


class SharedThreads(DatabaseThreads):
    def __init__(self, name: str, size: int) -> None:
        super().__init__(name, size)
        self._size = size
        self._callers: dict[str, _Caller] = {}

    @property
    def is_busy(self) -> bool:
        return any(caller.unanswered for caller in self._callers.values())

    async def run_for(self, name: str, work: Callable[[], Result]) -> Result:
        caller = self._callers.get(name) or self._callers.setdefault(name, _Caller())
        if caller.leaving:
            caller.leaving.cancel()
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
                loop = asyncio.get_running_loop()
                caller.leaving = loop.call_later(_LINGER_SECONDS, self._callers.pop, name)

    async def _take_turn(self, caller: _Caller) -> None:
        async with caller.queue:
            while (delay := self._delay_of(caller)) > 0:
                caller.answered.clear()
                with contextlib.suppress(TimeoutError):
                    # No longer than it takes the others to leave.
                    async with asyncio.timeout(min(delay, _LINGER_SECONDS)):
                        await caller.answered.wait()
            caller.running += 1
            caller.started_at = time.monotonic()

    def _delay_of(self, caller: _Caller) -> float:
        # Never one alone, or a caller's slow request would hold up its next.
        if caller.running >= max(2, self._size // len(self._callers)):
            return _LINGER_SECONDS
        asks_much_more = caller.unanswered > 1 and any(
            2 * other.unanswered <= caller.unanswered for other in self._callers.values()
        )
        if not asks_much_more:
            return 0
        space = min(caller.cost * _SPACING, _LONGEST_SPACE_SECONDS)
        return caller.started_at + space - time.monotonic()
