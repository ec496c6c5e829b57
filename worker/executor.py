"""The jobs that this worker is performing now."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Iterable
from contextvars import copy_context
from functools import partial
from inspect import iscoroutinefunction
from itertools import count

from django.db import InterfaceError, OperationalError

from core.jobs import Job, RunningJob, working_as
from core.threads import DatabaseThreads

logger = logging.getLogger(__name__)

# How many of each job a worker takes at once. Plain ones queue for that job's own thread.
MOST_ASYNC = 400
MOST_PLAIN = 32


def worker_of(execution_name: str) -> str:
    return execution_name.partition("#")[0]


def _most_of(job: Job) -> int:
    return MOST_ASYNC if iscoroutinefunction(job.perform) else MOST_PLAIN


class Executor:
    def __init__(self, worker: str, jobs: Iterable[Job], on_room: Callable[[str], None]) -> None:
        self.current: dict[str, RunningJob] = {}
        self._worker = worker
        self._jobs = {job.name: job for job in jobs}
        self._on_room = on_room
        self._numbers = count(1)
        self._counts: Counter[str] = Counter()
        self._threads = {name: DatabaseThreads(name, 1) for name in self._jobs}
        self._draining = False

    def has_room_for(self, job: Job) -> bool:
        return self._counts[job.name] < _most_of(job)

    async def perform(self, name: str, key: str) -> None:
        """Never raises: a job that went wrong leaves its key due or its claim to be released."""
        job = self._jobs.get(name)  # one recovered from another release may be unknown here
        if job is None or self._draining:
            return
        with working_as(f"{self._worker}#{next(self._numbers)}") as execution:
            task = execution.task = asyncio.create_task(self._attempt(job, key, execution))
        self.current[execution.name] = execution
        self._counts[name] += 1
        try:
            await asyncio.wait([task])
        finally:
            del self.current[execution.name]
            self._counts[name] -= 1
            if self._counts[name] == _most_of(job) * 3 // 4:  # enough room to be worth a query
                self._on_room(name)

    async def _attempt(self, job: Job, key: str, execution: RunningJob) -> None:
        which = {"job": job.name, "key": key}
        try:
            if iscoroutinefunction(job.perform):
                await job.perform(key)
            else:
                with execution.uninterrupted():  # a thread cannot be cancelled
                    perform = partial(copy_context().run, job.perform, key)
                    await self._threads[job.name].run(perform)
        except (InterfaceError, OperationalError) as error:
            logger.warning(
                "The database failed a job, which will be retried: %s", error, extra=which
            )
        except Exception:
            logger.exception("Job failed and will be retried", extra=which)

    async def drain(self, seconds: float) -> None:
        """Take nothing new, and give what is under way this long to finish."""
        self._draining = True
        if tasks := [execution.task for execution in self.current.values() if execution.task]:
            await asyncio.wait(tasks, timeout=seconds)

    def interrupt(self) -> None:
        for execution in self.current.values():
            execution.interrupt()
