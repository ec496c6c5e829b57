"""Triggers with which the database itself refuses to change or remove an event.

SQLite loses a table's triggers when a migration rebuilds it, so one that alters the event table
must call `seal` again.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from core.transactions import execute_each

_REFUSAL = "The event log is append-only."

_SEAL = {
    "sqlite": [
        f"CREATE TRIGGER events_refuse_{change} BEFORE {change} ON accounts_event "
        f"BEGIN SELECT RAISE(ABORT, '{_REFUSAL}'); END"
        for change in ("update", "delete")
    ],
    "postgresql": [
        "CREATE FUNCTION refuse_event_change() RETURNS trigger LANGUAGE plpgsql AS $$ "
        f"BEGIN RAISE integrity_constraint_violation USING MESSAGE = '{_REFUSAL}'; END $$",
        "CREATE TRIGGER events_refuse_change BEFORE UPDATE OR DELETE OR TRUNCATE "
        "ON accounts_event EXECUTE FUNCTION refuse_event_change()",
    ],
}
_UNSEAL = {
    "sqlite": [f"DROP TRIGGER events_refuse_{change}" for change in ("update", "delete")],
    "postgresql": ["DROP FUNCTION refuse_event_change CASCADE"],
}


def seal() -> None:
    execute_each(_SEAL[connection.vendor])


def unseal() -> None:
    execute_each(_UNSEAL[connection.vendor])


@contextmanager
def unsealed() -> Iterator[None]:
    """For emptying a whole database. No other connection ever sees the triggers missing."""
    with transaction.atomic():
        unseal()
        yield
        seal()
