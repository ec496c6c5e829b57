"""The jobs that this worker is performing now."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from inspect import iscoroutinefunction
from itertools import count

from django.db import connection

from engine.jobs.declaration import Job, Shift, working_as

logger = logging.getLogger(__name__)

# Of each job, at once. A thread needs a database connection; a coroutine needs next to nothing.
MOST_COROUTINES = 400
MOST_THREADS = 4


def worker_of(shift_name: str) -> str:
    return shift_name.partition("#")[0]


class Shifts:
    def __init__(self, worker: str, jobs: Iterable[Job], on_room: Callable[[str], None]) -> None:
        self.current: dict[str, Shift] = {}
        self._worker = worker
        self._jobs = {job.name: job for job in jobs}
        self._on_room = on_room
        self._numbers = count(1)
        self._counts: Counter[str] = Counter()
        self._pools = {name: ThreadPoolExecutor(MOST_THREADS, name) for name in self._jobs}
        self._draining = False

    def has_room_for(self, job: Job) -> bool:
        most = MOST_COROUTINES if iscoroutinefunction(job.perform) else MOST_THREADS
        return self._counts[job.name] < most

    async def perform(self, name: str, key: str) -> None:
        """Never raises: a job that went wrong leaves its key due or its claim to be released."""
        job = self._jobs.get(name)  # one recovered from another release may be unknown here
        if job is None or self._draining:
            return
        with working_as(f"{self._worker}#{next(self._numbers)}") as shift:
            shift.task = asyncio.create_task(self._attempt(job, key, shift))
        self.current[shift.name] = shift
        self._counts[name] += 1
        try:
            await asyncio.wait([shift.task])
        finally:
            was_full = not self.has_room_for(job)
            del self.current[shift.name]
            self._counts[name] -= 1
            if was_full:
                self._on_room(name)

    async def _attempt(self, job: Job, key: str, shift: Shift) -> None:
        try:
            if iscoroutinefunction(job.perform):
                await job.perform(key)
            else:
                with shift.uninterrupted():  # a thread cannot be cancelled
                    await asyncio.get_running_loop().run_in_executor(
                        self._pools[job.name], copy_context().run, _on_a_thread, job, key
                    )
        except Exception:
            logger.exception("Job failed and will be retried", extra={"job": job.name, "key": key})

    async def drain(self, seconds: float) -> None:
        """Take nothing new, and give what is under way this long to finish."""
        self._draining = True
        if tasks := [shift.task for shift in self.current.values() if shift.task]:
            await asyncio.wait(tasks, timeout=seconds)

    def interrupt(self) -> None:
        for shift in self.current.values():
            shift.interrupt()


def _on_a_thread(job: Job, key: str) -> None:
    try:
        job.perform(key)
    finally:
        connection.close()  # or each worker would keep one for every thread it ever needed
