"""Plain SQL, for the few queries that every call makes.

The ORM takes several times longer to build such a query than the database takes to answer it.
Everything else belongs in the ORM. Give a UUID as its `hex`, which both databases read.
"""

import json
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Field, JSONField, Model


def fetch(sql: str, values: Sequence[Any]) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall())


def placeholders(values: Collection[object]) -> str:
    return ", ".join(["%s"] * len(values))


class Select:
    """Like `Model.objects.raw`, but each row is a record from each of several joined tables."""

    def __init__(self, rest: str, *, defer: Collection[str] = (), **tables: type[Model]) -> None:
        """`rest` begins at FROM, and `tables` gives the model behind each of its aliases."""
        self._tables = [
            (model, [field for field in model._meta.fields if field.name not in defer])
            for model in tables.values()
        ]
        columns = [
            f'{alias}."{field.column}"'
            for alias, (_, fields) in zip(tables, self._tables, strict=True)
            for field in fields
        ]
        self._sql = f"SELECT {', '.join(columns)} {rest}"

    def rows(self, *values: Any) -> list[list[Any]]:
        """A record is None where an outer join found nothing."""
        return [
            [
                _record(model, fields, list(islice(row, len(fields))))
                for model, fields in self._tables
            ]
            for row in map(iter, fetch(self._sql, values))
        ]


def _record(model: type[Model], fields: list[Field[Any, Any]], stored: list[Any]) -> Model | None:
    if all(value is None for value in stored):
        return None
    names = [field.attname for field in fields]
    return model.from_db(DEFAULT_DB_ALIAS, names, list(map(_value, fields, stored)))


def _value(field: Field[Any, Any], stored: Any) -> Any:
    if isinstance(field, JSONField):
        return None if stored is None else json.loads(stored)
    if isinstance(stored, datetime):
        return stored if stored.tzinfo else stored.replace(tzinfo=UTC)
    return field.to_python(stored)


def insert_together(*records: Model) -> None:
    """Insert new records of any models, in a transaction. PostgreSQL takes them as one statement.

    Each needs its primary key, and plain values rather than expressions.
    """
    database = connections[DEFAULT_DB_ALIAS]
    inserts = []
    for record in records:
        fields = record._meta.fields
        columns = ", ".join(f'"{field.column}"' for field in fields)
        sql = f"INSERT INTO {record._meta.db_table} ({columns}) VALUES ({placeholders(fields)})"
        values = [each.get_db_prep_save(getattr(record, each.attname), database) for each in fields]
        inserts.append((sql, values))
    if database.vendor == "postgresql":
        parts = ", ".join(f"part{n} AS ({sql})" for n, (sql, _) in enumerate(inserts))
        inserts = [(f"WITH {parts} SELECT", [each for _, values in inserts for each in values])]
    with database.cursor() as cursor:
        for sql, values in inserts:
            cursor.execute(sql, values)
    for record in records:
        record._state.adding, record._state.db = False, DEFAULT_DB_ALIAS


def locking(*aliases: str) -> str:
    """What `select_for_update(no_key=True)` adds. On SQLite the transaction has the only lock."""
    return f" FOR NO KEY UPDATE OF {', '.join(aliases)}" if connection.vendor != "sqlite" else ""
