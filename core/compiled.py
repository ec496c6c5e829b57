"""Querysets that are turned into SQL once, for the reads that most requests make.

Django takes several times longer to build a small query than the database takes to answer it.
Only the SQL is kept: every call reads the database.

    @compiled
    def keys_with(digest: str) -> QuerySet[BrainKey]:
        return BrainKey.objects.select_related("brain").filter(digest=digest)

    keys_with("…")  # a list of keys

The function is called with stand-ins, so all it may do with an argument is compare it in a lookup,
or ask whether it is None. An argument has the type of the column that it is compared with: text, a
whole number, a UUID, a date or a time, or a tuple of those. None, a flag, an enum's member or a
class arrives as it is, and has SQL of its own.
"""

import functools
from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import date, datetime
from enum import Enum
from typing import Any, NamedTuple, ParamSpec, TypeVar
from uuid import UUID

from django.db import models
from django.db.models import query
from django.db.models.base import ModelState
from django.db.models.utils import create_namedtuple_class
from django.db.transaction import TransactionManagementError

from core.statements import Database, current_database, execute

Parameters = ParamSpec("Parameters")
Row = TypeVar("Row")

_FIELDS: dict[type, models.Field[Any, Any]] = {
    str: models.TextField(),
    int: models.BigIntegerField(),
    UUID: models.UUIDField(),
    date: models.DateField(),
    datetime: models.DateTimeField(),
}
_SHAPES_KEPT = 256


def compiled(
    build: Callable[Parameters, models.QuerySet[Any, Row]], *, prepare: bool = True
) -> Callable[Parameters, list[Row]]:
    """PostgreSQL keeps its plan too, unless `prepare` is off since the values should choose it."""

    @functools.lru_cache(_SHAPES_KEPT)
    def reading_for(positional: tuple[Hashable, ...], **named: Hashable) -> _Reading:
        arguments, keywords = _stand_ins(positional), map(_stand_ins, named.values())
        return _Reading(build(*arguments, **dict(zip(named, keywords, strict=True))))

    @functools.wraps(build)
    def read(*args: Parameters.args, **kwargs: Parameters.kwargs) -> list[Row]:
        values: list[Any] = []
        positional = _shape(args, values)
        named = {name: _shape(each, values) for name, each in kwargs.items()}
        return reading_for(positional, **named).rows(values, prepare)

    return read


class _Slot(NamedTuple):
    position: int
    kind: type


class _StandIn(models.Expression):
    def __init__(self, slot: _Slot) -> None:
        super().__init__(output_field=_FIELDS[slot.kind])
        self.slot = slot

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def _shape(argument: Any, values: list[Any]) -> Any:
    """The argument with a slot in place of each value, which goes to the end of `values`."""
    kind = type(argument)
    if kind is tuple:
        return tuple([_shape(each, values) for each in argument])
    if argument is None or isinstance(argument, bool | Enum | type):
        return argument
    if kind not in _FIELDS:
        raise TypeError(f"A compiled query can't take a {kind.__name__}.")
    values.append(argument)
    return _Slot(len(values) - 1, kind)


def _stand_ins(shape: Any) -> Any:
    if isinstance(shape, _Slot):
        return _StandIn(shape)
    return tuple(map(_stand_ins, shape)) if type(shape) is tuple else shape


class _Reading:
    """What evaluating a queryset works out before and after it reaches the database."""

    def __init__(self, rows: Any) -> None:
        self._compiler = compiler = rows.query.get_compiler(rows.db)
        self._sql, self._parameters = compiler.as_sql()
        self._converters = compiler.get_converters([column for column, _, _ in compiler.select])
        self._locks = "FOR UPDATE" in self._sql or "FOR NO KEY UPDATE" in self._sql
        self._make = _row_maker(rows, compiler)

    def rows(self, values: list[Any], prepare: bool) -> list[Any]:
        database = current_database()
        if self._locks and not database.in_atomic_block:
            raise TransactionManagementError("Rows can be locked only in a transaction.")
        parameters = [_bound(each, values, database) for each in self._parameters]
        found: Iterable[Any] = execute(database, self._sql, parameters, prepare=prepare).rows
        if self._converters:
            found = self._compiler.apply_converters(found, self._converters)
        return list(map(self._make, found))


def _bound(parameter: Any, values: list[Any], database: Database) -> Any:
    if type(parameter) is not _StandIn:
        return parameter
    position, kind = parameter.slot
    return _FIELDS[kind].get_db_prep_value(values[position], database)


def _row_maker(rows: Any, compiler: Any) -> Callable[[Any], Any]:
    if rows._iterable_class is query.ValuesListIterable:
        return tuple
    if rows._iterable_class is query.NamedValuesListIterable:
        return functools.partial(tuple.__new__, create_namedtuple_class(*rows._fields))
    if rows._iterable_class is not query.ModelIterable or rows._prefetch_related_lookups:
        raise TypeError("A compiled query gives records or tuples, and prefetches nothing.")
    annotations = list(compiler.annotation_col_map.items())
    return _record_maker(compiler.klass_info, compiler.select, rows.db, annotations)


def _record_maker(
    described: Any, select: Any, alias: str, annotations: Sequence[tuple[str, int]] = ()
) -> Callable[[Any], Any]:
    """As `Model.from_db` does, less its constructor, which is slow and here has nothing to do."""
    model, positions = described["model"], described["select_fields"]
    columns = {select[position][0].target.attname: position for position in positions}
    columns.update(annotations)
    key = columns[model._meta.pk.attname]
    related = [
        (_record_maker(each, select, alias), each["local_setter"], each["remote_setter"])
        for each in described.get("related_klass_infos", ())
    ]

    def record_from(row: Any) -> Any:
        if row[key] is None:  # an outer join found nothing
            return None
        record = model.__new__(model)
        record._state = state = ModelState()
        state.adding, state.db = False, alias
        vars(record).update(zip(columns, map(row.__getitem__, columns.values()), strict=True))
        for other_from, link, link_back in related:
            link(record, other := other_from(row))
            if other is not None:
                link_back(other, record)
        return record

    return record_from
