"""Running SQL whose text never varies, so that PostgreSQL parses and plans it once a connection.

Django's own cursor writes each value into the text, so every query is new to the server.
"""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper

Database = BaseDatabaseWrapper

_CURSORS_KEPT = 100


class Outcome(NamedTuple):
    rows: list[tuple[Any, ...]]
    row_count: int


def current_database() -> Database:
    """This thread's connection itself. Each use of `django.db.connection` looks it up afresh."""
    return connections[DEFAULT_DB_ALIAS]


def execute(
    database: Database, sql: str, values: Sequence[Any], *, prepare: bool = True
) -> Outcome:
    """Do not prepare a statement whose best plan depends on its values, or whose values are big."""
    if database.vendor == "postgresql":
        # Django's log of queries can't read the text of a prepared one.
        prepare = prepare and not database.queries_logged
        return _execute_on_postgresql(database, sql, values, prepare)
    with database.cursor() as cursor:
        cursor.execute(sql, values)
        return Outcome(cursor.fetchall(), cursor.rowcount)


def execute_each(statements: Sequence[str]) -> None:
    """For statements that run once and take no values, such as those that define a trigger."""
    with current_database().cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


def _execute_on_postgresql(
    database: Any, sql: str, values: Sequence[Any], prepare: bool
) -> Outcome:
    if database.connection is None:
        database.ensure_connection()
    session = database.connection
    cursor = _kept.cursor_for(database, sql) if prepare else _new_cursor(database)
    # Left on, psycopg would also remember the text of Django's queries, values and all.
    session.prepare_threshold = 0 if prepare else None
    try:
        database._prepare_cursor(cursor).execute(sql, values)
    finally:
        session.prepare_threshold = None
    return Outcome(cursor.fetchall() if cursor.pgresult.nfields else [], cursor.rowcount)


class _KeptCursors(threading.local):
    """A cursor that repeats a statement already knows how to convert its values and columns."""

    def __init__(self) -> None:
        self._session: object = None
        self._cursors: dict[str, Any] = {}

    def cursor_for(self, database: Any, sql: str) -> Any:
        if self._session is not database.connection or len(self._cursors) > _CURSORS_KEPT:
            self._session, self._cursors = database.connection, {}
        if sql not in self._cursors:
            self._cursors[sql] = _new_cursor(database)
        return self._cursors[sql]


_kept = _KeptCursors()


def _new_cursor(database: Any) -> Any:
    psycopg = database.Database  # not imported here, because a server on SQLite never needs it
    with database.wrap_database_errors:
        cursor = psycopg.Cursor(database.connection)
    # Django reads times in Python, to move them to the connection's zone. Ours is UTC already.
    moment = psycopg.adapters.types["timestamptz"].oid
    cursor.adapters.register_loader(moment, psycopg.adapters.get_loader(moment, 0))
    return cursor
