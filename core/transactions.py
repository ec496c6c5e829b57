"""The transaction around every operation."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import ParamSpec, TypeVar

from django.db import DatabaseError, IntegrityError, connection, transaction

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_ATTEMPTS = 4
_DEADLOCK = "40P01"
# SQLite's writers sleep and retry. Queueing this process's own keeps their waits short.
_sqlite_turn = threading.RLock()
_inside_operation = ContextVar("inside_operation", default=False)


def atomically(operation: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Run the operation in one transaction, or as part of the operation that called it.

    An operation that carries on after another one refuses must wrap that call in
    `transaction.atomic()`, which undoes what the other had written by then.
    """

    @functools.wraps(operation)
    def in_transaction(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        if _inside_operation.get():
            return operation(*args, **kwargs)
        must_queue = connection.vendor == "sqlite" and transaction.get_autocommit()
        turn = _sqlite_turn if must_queue else contextlib.nullcontext()
        attempts_left = _ATTEMPTS
        while True:
            attempts_left -= 1
            try:
                with turn, transaction.atomic(), _as_outermost():
                    return operation(*args, **kwargs)
            except DatabaseError as error:
                if not attempts_left or not _is_bad_luck(error):
                    raise

    return in_transaction


@contextlib.contextmanager
def _as_outermost() -> Iterator[None]:
    token = _inside_operation.set(True)
    try:
        yield
    finally:
        _inside_operation.reset(token)


def _is_bad_luck(error: DatabaseError) -> bool:
    """A random reference was taken, or PostgreSQL broke a deadlock by undoing this side."""
    if isinstance(error, IntegrityError):
        return "reference" in str(error)
    return getattr(error.__cause__, "sqlstate", None) == _DEADLOCK


def execute_each(statements: Iterable[str]) -> None:
    """For statements that run once and take no values, such as those that define a trigger."""
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
