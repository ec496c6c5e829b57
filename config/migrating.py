"""Bringing the database up to date, one process at a time."""

import contextlib
import fcntl
import sqlite3
from collections.abc import Callable, Iterator

from django.apps import apps
from django.apps.registry import Apps
from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from config import event_log
from core.errors import Conflict
from core.transactions import execute_each
from search import fulltext, triggers

# A migration's app and name.
Key = tuple[str, str]

_ADVISORY_LOCK = 0x5167_6E61
_OLDEST_SQLITE = (3, 35)  # the first with RETURNING


def require_usable_database() -> None:
    if connection.vendor == "sqlite" and sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise Conflict(
            f"SQLite 3.35 or later is needed, and this Python has {sqlite3.sqlite_version}. "
            "Use a newer Python, or set DATABASE_URL."
        )
    loader = MigrationLoader(None)
    replaced = (key for each in loader.replacements.values() for key in each.replaces)
    applied = MigrationRecorder(connection).applied_migrations()
    if unknown := set(applied).difference(loader.disk_migrations, replaced):
        raise Conflict(
            f"This database was migrated by a later release ({'.'.join(min(unknown))}). "
            "Upgrade, or restore a backup that this release made."
        )


def migrate_if_needed() -> None:
    with _one_at_a_time():
        executor = MigrationExecutor(connection)
        newest = executor.loader.graph.leaf_nodes()
        if plan := executor.migration_plan(newest):
            executor.migrate(newest, plan)


@contextlib.contextmanager
def schema_as_of(migrations: set[Key], *, then: Callable[[], None]) -> Iterator[Apps]:
    """Give an unused, up-to-date database the tables of just these migrations, to be filled.

    The later migrations run afterwards, and `then` last. It is all one transaction.
    """
    # SQLite alters tables with foreign keys off, and can't switch them inside a transaction.
    with _one_at_a_time(), connection.constraint_checks_disabled(), transaction.atomic():
        if connection.vendor == "postgresql":
            execute_each(["SET LOCAL idle_in_transaction_session_timeout = 0"])
        every = set(MigrationExecutor(connection).loader.graph.nodes)
        if migrations == every:
            yield apps
        else:
            _drop_our_tables()
            yield _apply(migrations)
            _apply(every)
        then()


def _apply(migrations: set[Key]) -> Apps:
    executor = MigrationExecutor(connection, progress_callback=_check_deferred_constraints)
    newest = executor.loader.graph.leaf_nodes()
    plan = [
        (migration, backwards)
        for migration, backwards in executor.migration_plan(newest)
        if (migration.app_label, migration.name) in migrations
    ]
    return executor.migrate(newest, plan).apps


def _check_deferred_constraints(action: str, *_: object) -> None:
    """As a commit would. PostgreSQL won't alter a table that has checks outstanding."""
    if action == "apply_success" and connection.vendor == "postgresql":
        connection.check_constraints()


def _drop_our_tables() -> None:
    """By name, since the database may also hold somebody else's."""
    event_log.unseal()
    triggers.remove()
    fulltext.drop()
    tables = connection.introspection.django_table_names(only_existing=True, include_views=False)
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    execute_each(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}" for table in tables)
    MigrationRecorder(connection).flush()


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
