"""Triggers that note a `Change` for each text written, by whichever path, in its transaction.

SQLite loses a table's triggers when a migration rebuilds it, so one that alters a source's table
must call `install` again.
"""

from collections.abc import Iterator

from django.apps.registry import Apps
from django.db import connection

from core.transactions import execute_each
from search.sources import SOURCES, Source

_NOTE = "INSERT INTO search_change (source, owner_id, at)"


def install(apps: Apps) -> None:
    remove()
    execute_each(
        [
            statement
            for source in SOURCES.values()
            for statement in _creation(source, _table(source, apps))
        ]
    )


def remove() -> None:
    on_sqlite = connection.vendor == "sqlite"
    dropping = "DROP TRIGGER IF EXISTS {}" if on_sqlite else "DROP FUNCTION IF EXISTS {} CASCADE"
    names = (f"note_{name}_{event}" for name in SOURCES for event in ("added", "edited"))
    execute_each([dropping.format(name) for name in names])


def note_every_record(apps: Apps) -> None:
    """For records that were written while there were no triggers."""
    tables = {source: _table(source, apps) for source in SOURCES.values()}
    execute_each(f"{_NOTE} {_place(each, table)} FROM {table}" for each, table in tables.items())


def _creation(source: Source, table: str) -> Iterator[str]:
    columns = (*source.texts, "created_at")
    differs = " OR ".join(f"OLD.{column} <> NEW.{column}" for column in columns)
    new, old = _place(source, "NEW"), _place(source, "OLD")
    edit = f"UPDATE OF {', '.join(columns)}"
    for name, event, condition, places in (
        (f"note_{source.name}_added", "INSERT", "true", new),
        (f"note_{source.name}_edited", edit, differs, f"{new} UNION {old}"),
    ):
        head = f"CREATE TRIGGER {name} AFTER {event} ON {table} FOR EACH ROW"
        if connection.vendor == "sqlite":
            yield f"{head} WHEN {condition} BEGIN {_NOTE} {places}; END"
        else:
            body = f"BEGIN {_NOTE} {places}; RETURN NULL; END"
            yield f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$"
            yield f"{head} WHEN ({condition}) EXECUTE FUNCTION {name}()"


def _place(source: Source, row: str) -> str:
    return f"SELECT '{source.name}', {row}.{source.owner}, {row}.created_at"


def _table(source: Source, apps: Apps) -> str:
    """As it is named at this point in the migrations."""
    return str(apps.get_model(source.model._meta.label)._meta.db_table)
