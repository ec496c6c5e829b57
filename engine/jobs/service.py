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

from core.threads import DatabaseThreads
from engine.jobs import catalogue, recovery
from engine.jobs.declaration import Sweep
from engine.jobs.dispatcher import Dispatcher
from engine.jobs.pulse import Pulse
from engine.jobs.queue import Queue
from engine.jobs.shifts import Shifts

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
        self._pulse = Pulse(self.name)
        self._dispatcher = Dispatcher(catalogue.JOBS, self._control)
        self._shifts = Shifts(self.name, catalogue.JOBS, on_room=self._dispatcher.hint)
        self._queue = Queue(self.name, self._shifts.perform)

    async def serve(self, stopping: Future[None]) -> None:
        async with AsyncExitStack() as cleanup:
            cleanup.push_async_callback(self._control.run, self._queue.close)
            await self._control.run(self._pulse.start)
            cleanup.push_async_callback(self._control.run, self._pulse.stop)
            self._queue.open()
            cleanup.push_async_callback(self._hand_over)
            for duty in self._duties():
                cleanup.callback(asyncio.create_task(_repeat(duty)).cancel)
            logger.info("Worker started", extra={"worker": self.name})
            await asyncio.wrap_future(stopping)
        logger.info("Worker stopped", extra={"worker": self.name})

    def _duties(self) -> list[Callable[[], Awaitable[None]]]:
        dispatch, has_room = self._dispatcher.dispatch, self._shifts.has_room_for
        return [
            self._dispatcher.listen,
            self._recover,
            *(partial(dispatch, job, has_room, self._queue.offer) for job in catalogue.JOBS),
            *(partial(self._sweep, sweep) for sweep in catalogue.SWEEPS),
        ]

    async def _sweep(self, sweep: Sweep) -> None:
        if self._pulse.is_senior:
            await self._sweeping.run(sweep.perform)
            await asyncio.sleep(sweep.every_seconds)
        else:
            await asyncio.sleep(self._pulse.interval)

    async def _recover(self) -> None:
        await self._release_runs(but_for=self._shifts.current)
        await self._chores.run(self._queue.tidy)
        if self._pulse.can_judge_others:
            await self._chores.run(
                partial(recovery.recover_from_dead_workers, self.name, self._queue)
            )
        await asyncio.sleep(self._pulse.interval)

    async def _hand_over(self) -> None:
        await self._shifts.drain(FINISH_SECONDS)
        self._shifts.interrupt()
        # Runs move on as each is let go, without waiting for the slowest call.
        for _ in range(UNINTERRUPTED_SECONDS):
            await self._shifts.drain(1)
            if not self._shifts.current:
                break
            await self._release_runs(but_for=self._shifts.current)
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
