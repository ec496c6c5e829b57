"""Writing one row, with SQL that is put together once for each set of columns."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from django.db import DatabaseError, connection, models, transaction

from core.statements import Database, Outcome, current_database, execute

Field = models.Field[Any, Any]


def insert_row(record: models.Model) -> None:
    """The record has its primary key, and plain values rather than expressions."""
    database, held = current_database(), vars(record)
    given = tuple(name for name in _attributes(type(record)) if held[name] is not None)
    sql, fields = _insertion(type(record), given)
    _write(database, sql, _stored_values(record, fields, database))
    record._state.adding, record._state.db = False, database.alias


def update_row(record: models.Model, names: Iterable[str]) -> None:
    """Store the record's plain values for these fields."""
    database = current_database()
    sql, fields = _update(type(record), tuple(names))
    if not _write(database, sql, _stored_values(record, fields, database)).row_count:
        raise DatabaseError(f"{type(record).__name__} {record.pk} is no longer stored.")


def _write(database: Database, sql: str, values: list[Any]) -> Outcome:
    with transaction.mark_for_rollback_on_error():
        return execute(database, sql, values)


def _stored_values(record: models.Model, fields: list[Field], database: Database) -> list[Any]:
    return [field.get_db_prep_save(getattr(record, field.attname), database) for field in fields]


@cache
def _attributes(model: type[models.Model]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields]


@cache
def _insertion(model: type[models.Model], names: tuple[str, ...]) -> tuple[str, list[Field]]:
    fields = _fields(model, names)
    columns, marks = ", ".join(map(_column, fields)), ", ".join(["%s"] * len(fields))
    return f"INSERT INTO {_table(model)} ({columns}) VALUES ({marks})", fields


@cache
def _update(model: type[models.Model], names: tuple[str, ...]) -> tuple[str, list[Field]]:
    fields, key = _fields(model, names), model._meta.pk
    changes = ", ".join(f"{_column(field)} = %s" for field in fields)
    return f"UPDATE {_table(model)} SET {changes} WHERE {_column(key)} = %s", [*fields, key]


def _fields(model: type[models.Model], names: tuple[str, ...]) -> list[Field]:
    stored = {name: f for f in model._meta.concrete_fields for name in (f.name, f.attname)}
    return [stored[name] for name in names]


def _table(model: type[models.Model]) -> str:
    return connection.ops.quote_name(model._meta.db_table)


def _column(field: Field) -> str:
    return connection.ops.quote_name(str(field.column))
