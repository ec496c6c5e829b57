"""Every encrypted value in the database, found by SQL so that it need not be migrated first."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from core.encryption import is_encrypted_under, reencrypt
from core.errors import Conflict
from core.transactions import atomically, execute_each

_TOKEN = re.compile(r"gAAAA[\w=-]+")
# Our own columns go by their prefix. allauth keeps second factors inside a JSON one.
_PREFIX = "encrypted_"
_SECOND_FACTORS = ("mfa_authenticator", "data")
_SAMPLE = 20


class _Cell(NamedTuple):
    table: str
    column: str
    row: Any
    text: str


def is_key_of_database(secret_key: str) -> bool:
    """One readable secret shows it. A database with none has nothing to lose, and takes any key."""
    has_secrets = False
    for cell in _cells(most=_SAMPLE):
        if any(is_encrypted_under(secret_key, token) for token in _TOKEN.findall(cell.text)):
            return True
        has_secrets = True
    return not has_secrets


def require_right_key() -> None:
    if not is_key_of_database(settings.SECRET_KEY):
        raise Conflict(
            "This database's secrets are encrypted under another key. "
            "Set SIGNALBOX_SECRET_KEY to that one, or see `signalbox-server changekey --help`."
        )


@atomically
def reencrypt_secrets(*, old_key: str) -> int:
    """Put under this process's key whatever is under the old one. Returns how many values."""

    def under_our_key(found: re.Match[str]) -> str:
        token = found.group()
        return reencrypt(token, old_key) if is_encrypted_under(old_key, token) else token

    if connection.vendor == "postgresql":
        execute_each(["SET LOCAL idle_in_transaction_session_timeout = 0"])
    changed = 0
    with connection.cursor() as cursor:
        for table, column, row, text in _cells():
            if (new := _TOKEN.sub(under_our_key, text)) != text:
                key = _primary_key_of(table)
                cursor.execute(f"UPDATE {table} SET {column} = %s WHERE {key} = %s", [new, row])
                changed += 1
    return changed


def _cells(most: int | None = None) -> Iterator[_Cell]:
    """At most this many of each column."""
    for table, column in _encrypted_columns():
        text = f"CAST({column} AS TEXT)"
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT {_primary_key_of(table)}, {text} FROM {table} WHERE {text} LIKE %s"
                + (f" LIMIT {most}" if most else ""),
                ["%gAAAA%"],
            )
            rows = cursor.fetchall()
        yield from (_Cell(table, column, *row) for row in rows)


def _encrypted_columns() -> Iterator[tuple[str, str]]:
    """Only in the tables of migrated apps, since the database may also hold somebody else's."""
    ours = tuple({f"{app}_" for app, _ in MigrationRecorder(connection).applied_migrations()})
    for table in connection.introspection.table_names():
        if table.startswith(ours):
            with connection.cursor() as cursor:
                cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)} LIMIT 0")
                columns = [each[0] for each in cursor.description]
            for column in columns:
                if column.startswith(_PREFIX) or (table, column) == _SECOND_FACTORS:
                    yield table, column


def _primary_key_of(table: str) -> str:
    with connection.cursor() as cursor:
        return str(connection.introspection.get_primary_key_column(cursor, table))
