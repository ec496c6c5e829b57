"""One life of a worker, from its first heartbeat to handing over."""

import asyncio
import logging
import os
import secrets
import socket
from collections.abc import Awaitable, Callable, Container
from concurrent.futures import Future
from contextlib import AsyncExitStack
from functools import partial

from django.db import InterfaceError, OperationalError

from core.jobs import Sweep
from core.threads import DatabaseThreads
from worker import catalogue, recovery
from worker.dispatcher import Dispatcher
from worker.executor import Executor
from worker.monitor import Monitor
from worker.queue import Queue

logger = logging.getLogger(__name__)

FINISH_SECONDS = 5  # for any job; the next worker resumes those that need longer
UNINTERRUPTED_SECONDS = 60  # further, for calls that could not be repeated
RETRY_SECONDS = 1


class Service:
    def __init__(self) -> None:
        self.name = f"{socket.gethostname()[:50]}:{os.getpid()}:{secrets.token_hex(4)}"
        self._control = DatabaseThreads("dispatch", 1)
        # Apart from dispatching, because it may have to wait for a frozen worker's locks.
        self._chores = DatabaseThreads("recover", 1)
        self._sweeping = DatabaseThreads("sweep", 2)
        self._monitor = Monitor(self.name)
        self._dispatcher = Dispatcher(catalogue.JOBS, self._control)
        self._executor = Executor(self.name, catalogue.JOBS, on_room=self._dispatcher.note_room)
        self._queue = Queue(self.name, self._executor.perform)

    async def serve(self, stopping: Future[None]) -> None:
        async with AsyncExitStack() as cleanup:
            cleanup.push_async_callback(self._control.run, self._queue.close)
            await self._control.run(self._monitor.start)
            cleanup.push_async_callback(self._control.run, self._monitor.stop)
            self._queue.open()
            cleanup.push_async_callback(self._hand_over)
            for duty in self._duties():
                cleanup.callback(asyncio.create_task(_repeat(duty)).cancel)
            logger.info("Worker started", extra={"worker": self.name})
            await asyncio.wrap_future(stopping)
        logger.info("Worker stopped", extra={"worker": self.name})

    def _duties(self) -> list[Callable[[], Awaitable[None]]]:
        dispatch, slots = self._dispatcher.dispatch, self._executor.slots
        return [
            self._dispatcher.listen,
            self._recover,
            *(partial(dispatch, job, slots[job.name], self._queue.offer) for job in catalogue.JOBS),
            *(partial(self._sweep, sweep) for sweep in catalogue.SWEEPS),
        ]

    async def _sweep(self, sweep: Sweep) -> None:
        if self._monitor.is_senior:
            await self._sweeping.run(sweep.perform)
            await asyncio.sleep(sweep.every_seconds)
        else:
            await asyncio.sleep(self._monitor.interval)

    async def _recover(self) -> None:
        await self._release_runs(but_for=self._executor.current)
        await self._chores.run(self._queue.tidy)
        if self._monitor.can_judge_others:
            await self._chores.run(
                partial(recovery.recover_from_dead_workers, self.name, self._queue)
            )
        await asyncio.sleep(self._monitor.interval)

    async def _hand_over(self) -> None:
        await self._executor.drain(FINISH_SECONDS)
        self._executor.interrupt()
        # Runs move on as each is let go, without waiting for the slowest call.
        for _ in range(UNINTERRUPTED_SECONDS):
            await self._executor.drain(1)
            if not self._executor.current:
                break
            await self._release_runs(but_for=self._executor.current)
        await self._release_runs(but_for=())

    async def _release_runs(self, *, but_for: Container[str]) -> None:
        await self._chores.run(partial(recovery.release_abandoned_runs, self.name, but_for))


async def _repeat(duty: Callable[[], Awaitable[None]]) -> None:
    """A duty outlasts any one failure, which is how a worker recovers when the database returns."""
    while True:
        try:
            await duty()
        except (InterfaceError, OperationalError) as error:
            logger.warning("The database is not available to the worker: %s", error)
            await asyncio.sleep(RETRY_SECONDS)
        except Exception:
            logger.exception("A duty of the worker failed")
            await asyncio.sleep(RETRY_SECONDS)
