"""Copying a row a million times in one statement, on either database."""

import time
from collections.abc import Mapping, Sequence
from uuid import UUID

from django.db import connection, models

_SECONDS_COVERED = 90 * 24 * 60 * 60


class Series:
    """SQL expressions in `n`, which counts the copies from 1, the oldest, to `size`."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._is_postgresql = connection.vendor == "postgresql"
        start = int(time.time()) - _SECONDS_COVERED - 3600
        self.seconds = f"({start} + n * {_SECONDS_COVERED} / {size})"
        self.moment = self._either("to_timestamp({})", "datetime({}, 'unixepoch')", self.seconds)
        self.reference = self._either("lpad({}::text, 8, '0')", "printf('%08d', {})", "n")
        self.id = self._either("lpad(to_hex({}), 32, '0')::uuid", "printf('%032x', {})", "n")

    def literal(self, record_id: UUID) -> str:
        return self._either("'{}'::uuid", "'{}'", record_id.hex)

    def clone(
        self, template: models.Model, changes: Mapping[str, str], where: str = "true"
    ) -> None:
        """Indexes are built afterwards, which is several times quicker."""
        model, quote = type(template), connection.ops.quote_name
        key, columns = str(model._meta.pk.column), [str(each.column) for each in model._meta.fields]
        dated = {"created_at": self.moment} if "created_at" in columns else {}
        changes = {key: self.id, **dated, **changes}
        if unknown := changes.keys() - columns:
            raise LookupError(f"{model.__name__} has no column {sorted(unknown)}")
        values = ", ".join(changes.get(name, f"source.{quote(name)}") for name in columns)
        table = model._meta.db_table
        with connection.schema_editor() as editor:
            for index in model._meta.indexes:
                editor.remove_index(model, index)
            if self._is_postgresql:  # the copies' links are sound, and slow to check
                editor.execute("SET LOCAL session_replication_role = replica")
            editor.execute(
                f"WITH RECURSIVE series(n) AS (SELECT CAST(1 AS bigint) UNION ALL"
                f" SELECT n + 1 FROM series WHERE n < {self.size})"
                f" INSERT INTO {table} ({', '.join(map(quote, columns))}) SELECT {values}"
                f" FROM {table} source CROSS JOIN series"
                f" WHERE source.{key} = {self.literal(template.pk)} AND {where}",
                params=None,
            )
            for index in model._meta.indexes:
                editor.add_index(model, index)

    def _either(self, postgresql: str, sqlite: str, argument: str) -> str:
        return (postgresql if self._is_postgresql else sqlite).format(argument)


def case(branches: Sequence[tuple[str, str]], otherwise: str) -> str:
    chosen = " ".join(f"WHEN {test} THEN {value}" for test, value in branches)
    return f"(CASE {chosen} ELSE {otherwise} END)"
