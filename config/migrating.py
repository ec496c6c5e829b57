"""Bringing the database up to date, one process at a time."""

import contextlib
import fcntl
from collections.abc import Iterator

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor

from config import event_log
from search import fulltext, triggers

_ADVISORY_LOCK = 0x5167_6E61


def migrate_if_needed() -> None:
    with _one_at_a_time():
        executor = MigrationExecutor(connection)
        newest = executor.loader.graph.leaf_nodes()
        plan = executor.migration_plan(newest)
        if plan and not connection.introspection.table_names():
            _create_as_it_is_now(executor, [migration for migration, _ in plan])
        elif plan:
            executor.migrate(newest, plan)


def _create_as_it_is_now(executor: MigrationExecutor, migrations: list[Migration]) -> None:
    """Replaying each app's history would take most of a first start. A test compares the two."""
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        call_command("createcachetable", verbosity=0)
        event_log.seal()
        fulltext.create()
        triggers.install()
        editor.create_model(executor.recorder.Migration)
        executor.recorder.migration_qs.bulk_create(
            executor.recorder.Migration(app=app, name=name)
            for each in migrations
            for app, name in [*each.replaces, (each.app_label, each.name)]
        )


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
