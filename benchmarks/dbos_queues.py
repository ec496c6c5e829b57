"""What DBOS's own queues would cost a worker, beside starting each job directly."""

import asyncio
import sqlite3
import tempfile
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from dbos import DBOS, DBOSConfig, SetEnqueueOptions

JOBS = 200
AT_ONCE = 200

_done = asyncio.Semaphore(0)


@DBOS.workflow()
async def _nothing() -> None:
    _done.release()


async def _time(way: str, start: Callable[[], Awaitable[object]]) -> None:
    """One at a time, as chats and approvals arrive."""
    began, used = time.perf_counter(), time.process_time()
    for _ in range(JOBS):
        await start()
        await _done.acquire()
    await asyncio.sleep(0.1)  # for the last one to be recorded
    took, used = time.perf_counter() - began, time.process_time() - used
    print(f"{way}: {1000 * took / JOBS:.1f} ms a job, {1000 * used / JOBS:.1f} of them computing")


async def _compare() -> None:
    DBOS.launch()
    await _time("Started directly", partial(DBOS.start_workflow_async, _nothing))
    queue = await DBOS.register_queue_async("jobs", partition_worker_concurrency=AT_ONCE)
    await asyncio.sleep(2)  # for DBOS to begin serving it

    async def enqueue() -> None:
        with SetEnqueueOptions(queue_partition_key="brain"):
            await queue.enqueue_async(_nothing)
        DBOS.wake_queue("jobs")

    await _time("Queued by brain", enqueue)


def _connect(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=30, check_same_thread=False)
    database.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL")
    return database


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        config: DBOSConfig = {
            "name": "benchmark",
            "enable_otlp": False,
            "log_level": "WARNING",
            "system_database_url": "sqlite:///jobs",
            "db_engine_kwargs": {"creator": partial(_connect, Path(folder) / "jobs.sqlite3")},
        }
        DBOS(config=config)
        asyncio.run(_compare())
        DBOS.destroy()


if __name__ == "__main__":
    main()
