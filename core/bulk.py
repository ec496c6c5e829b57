"""Inserting hundreds of wide rows, where preparing each value in Python would be the main cost."""

import operator
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import orjson
from django.db import connection, models


def insert_all(
    rows: Sequence[models.Model], *, matching: Sequence[str] = (), updating: Sequence[str] = ()
) -> None:
    """Insert the rows in order. One `matching` a stored row updates that row's named fields.

    Each row needs its primary key, and values that are stored as they are.
    """
    if not rows:
        return
    model = type(rows[0])
    if connection.vendor != "postgresql":
        model._default_manager.bulk_create(
            rows, update_conflicts=bool(matching), unique_fields=matching, update_fields=updating
        )
        return
    # PostgreSQL reads typed rows from one JSON value, several times faster than Django builds them.
    quote = connection.ops.quote_name
    fields = model._meta.concrete_fields
    table, quoted = quote(model._meta.db_table), {f.name: quote(str(f.column)) for f in fields}
    sql = f"INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, %s)"
    if matching:
        key = ", ".join(quoted[name] for name in matching)
        changes = ", ".join(f"{quoted[name]} = excluded.{quoted[name]}" for name in updating)
        sql += f" ON CONFLICT ({key}) DO UPDATE SET {changes}"
    columns = [field.column for field in fields]
    values_of = operator.attrgetter(*(field.attname for field in fields))
    records = [dict(zip(columns, values_of(row), strict=True)) for row in rows]
    document = orjson.dumps(records, default=_as_literal).decode()
    with connection.cursor() as cursor:
        cursor.execute(sql, [document])


def _as_literal(value: Any) -> str:
    if isinstance(value, bytes):
        return rf"\x{value.hex()}"
    if isinstance(value, Decimal):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no literal form")
