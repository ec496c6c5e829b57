"""The jobs that this worker is performing now."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from inspect import iscoroutinefunction
from itertools import count

from django.db import Error, InterfaceError, OperationalError

from core.jobs import Job, RunningJob, working_as
from core.threads import DatabaseThreads, in_database
from worker.pieces import Piece
from worker.setbacks import record_setback
from worker.slots import Slots

logger = logging.getLogger(__name__)


def worker_of(execution_name: str) -> str:
    return execution_name.partition("#")[0]


class Executor:
    def __init__(self, worker: str, jobs: Iterable[Job], on_room: Callable[[Piece], None]) -> None:
        """`on_room` hears of each piece that ends while its owner has no room for another."""
        self.current: dict[str, RunningJob] = {}
        self._worker = worker
        self._jobs = {job.name: job for job in jobs}
        self.slots = {name: Slots(job) for name, job in self._jobs.items()}
        self._on_room = on_room
        self._numbers = count(1)
        self._threads = {name: DatabaseThreads(name, 1) for name in self._jobs}
        self._draining = False

    async def perform(self, name: str, owner: str, keys: tuple[str, ...]) -> None:
        """Never raises: a job that went wrong leaves its keys due or its claim to be released."""
        if name not in self._jobs or self._draining:  # another release may have other jobs
            return
        piece, slots = Piece(self._jobs[name], owner, keys), self.slots[name]
        with slots.taken_by(owner):
            with working_as(f"{self._worker}#{next(self._numbers)}") as execution:
                task = execution.task = asyncio.create_task(self._attempt(piece, execution))
            self.current[execution.name] = execution
            try:
                await asyncio.wait([task])
            finally:
                del self.current[execution.name]
            if not slots.has_room_for(owner):
                self._on_room(piece)

    async def _attempt(self, piece: Piece, execution: RunningJob) -> None:
        job = piece.job
        which = {"job": job.name, "key": piece.keys[0]}
        try:
            if iscoroutinefunction(job.perform):
                await job.perform(*piece.keys)
            else:
                with execution.uninterrupted():  # a thread cannot be cancelled
                    perform = partial(copy_context().run, job.perform, *piece.keys)
                    await self._threads[job.name].run(perform)
            return
        except (InterfaceError, OperationalError) as error:
            logger.warning(
                "The database failed a job, which will be retried: %s", error, extra=which
            )
        except Exception:
            logger.exception("Job failed and will be retried", extra=which)
        with suppress(Error):  # if the database is away, the piece is not to blame
            await in_database(record_setback, piece)

    async def drain(self, seconds: float) -> None:
        """Take nothing new, and give what is under way this long to finish."""
        self._draining = True
        if tasks := [execution.task for execution in self.current.values() if execution.task]:
            await asyncio.wait(tasks, timeout=seconds)

    def interrupt(self) -> None:
        for execution in self.current.values():
            execution.interrupt()
