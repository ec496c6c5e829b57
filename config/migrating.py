"""Bringing the database up to date, one process at a time."""

import contextlib
import fcntl
from collections.abc import Iterator

from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

_ADVISORY_LOCK = 0x5167_6E61


def migrate_if_needed() -> None:
    with _one_at_a_time():
        executor = MigrationExecutor(connection)
        newest = executor.loader.graph.leaf_nodes()
        if plan := executor.migration_plan(newest):
            executor.migrate(newest, plan)


@contextlib.contextmanager
def _one_at_a_time() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with (settings.DATA_FOLDER / "migrating.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])
