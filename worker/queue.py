"""The one module that knows DBOS. It sees that a job is taken by one worker, and taken again if
that worker dies. Nothing here is the truth: all of it can be rebuilt from what is due."""

import sqlite3
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from dbos import DBOS, DBOSConfig, SetWorkflowID
from django.db import connection
from sqlalchemy import URL

from worker.pieces import Piece

# Pinned, or a worker started after an upgrade would ignore the jobs of the one before it.
APPLICATION_VERSION = "1"
TIDY_AT_ONCE = 20_000


class Queue:
    """DBOS is a singleton, so a process has one of these at a time."""

    def __init__(
        self, worker: str, perform: Callable[[str, str, tuple[str, ...]], Awaitable[None]]
    ) -> None:
        @DBOS.workflow(name="job", max_recovery_attempts=None)
        async def job(name: str, owner: str, *keys: str) -> None:
            if not keys:  # an earlier release began it, and what it was for is still due
                return
            self._running.add(_id_of(name, keys))
            try:
                await perform(name, owner, keys)
            finally:
                self._running.discard(_id_of(name, keys))

        self._job = job
        self._worker = worker
        self._running: set[str] = set()
        self._over: set[str] = set()
        # Those that had a job under way when the queue was last tidied.
        self.busy_workers: set[str] = set()
        DBOS(config=_configuration(worker))

    def open(self) -> None:
        """Call on the event loop that jobs are to run on."""
        DBOS.launch()

    def close(self) -> None:
        DBOS.destroy(destroy_registry=True)

    async def offer(self, piece: Piece) -> None:
        """Start the piece here, unless some worker has it or has just finished it.

        The backlog stays in our own tables: docs/architecture.md says why it is not in DBOS's.
        """
        with SetWorkflowID(_id_of(piece.job.name, piece.keys)):
            await DBOS.start_workflow_async(self._job, piece.job.name, piece.owner, *piece.keys)

    def recover_jobs_of(self, worker: str) -> None:
        DBOS.recover_workflows([worker])

    def tidy(self) -> None:
        """Forget jobs that were already over last time, so that one still due is tried again.

        That includes our own whose end DBOS could not record, as when the disk was full.
        """
        jobs = DBOS.list_workflows(limit=TIDY_AT_ONCE, load_input=False, load_output=False)
        pending = {job.workflow_id: job.executor_id for job in jobs if job.status == "PENDING"}
        over = {job.workflow_id for job in jobs if job.status in ("SUCCESS", "ERROR")}
        over |= {id for id, by in pending.items() if by == self._worker and id not in self._running}
        if forgotten := over & self._over:
            DBOS.delete_workflows(list(forgotten))
        self._over = over - forgotten
        self.busy_workers = {worker for worker in pending.values() if worker}


def _id_of(name: str, keys: tuple[str, ...]) -> str:
    return f"{name}:{keys[0]}"


def _configuration(worker: str) -> DBOSConfig:
    database = connection.settings_dict
    config: DBOSConfig = {
        "name": "signalbox",
        "application_version": APPLICATION_VERSION,
        "executor_id": worker,
        "enable_otlp": False,
        "log_level": "WARNING",
        "max_executor_threads": 32,
        "sys_db_pool_size": 4,
        "sys_db_idle_transaction_timeout_sec": 15,
        "use_listen_notify": False,
    }
    if connection.vendor == "sqlite":
        # A file of its own, so that the queue never waits for our write lock nor we for its.
        path = Path(database["NAME"]).with_suffix(".jobs.sqlite3")
        config["system_database_url"] = "sqlite:///jobs"  # names the dialect; `creator` connects
        config["db_engine_kwargs"] = {"creator": partial(_connect_to_sqlite, path)}
    else:
        options = {key: value for key, value in database["OPTIONS"].items() if type(value) is str}
        address = {key: str(database[key.upper()] or "") for key in ("host", "port")}
        config["system_database_url"] = URL.create(
            "postgresql",
            username=database["USER"] or None,
            password=database["PASSWORD"] or None,
            database=database["NAME"],
            query={key: value for key, value in (options | address).items() if value},
        ).render_as_string(hide_password=False)
    return config


def _connect_to_sqlite(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=30, check_same_thread=False)
    database.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL")
    return database
