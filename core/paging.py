"""Keyset paging on (created_at, id): a deep page costs what the first one does."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from operator import attrgetter, itemgetter
from typing import Any, Generic, TypeVar
from uuid import UUID

from django.core.exceptions import FieldError
from django.db.models import F, QuerySet

from core.errors import Invalid

Row = TypeVar("Row")
Position = tuple[datetime, UUID]
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
INSTANT = timedelta(microseconds=1)
_HIGHEST_ID = UUID("f" * 32)
_from_mapping = itemgetter("created_at", "id")
_from_record = attrgetter("created_at", "id")


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: list[Row]
    next_cursor: str | None


def page_of(
    rows: QuerySet[Any, Row], *, limit: int, cursor: str | None = None, oldest_first: bool = False
) -> Page[Row]:
    """Rows may be records, named tuples or dictionaries that hold `created_at` and `id`."""
    found = rows_for_page(rows, position_of(cursor), limit=limit, oldest_first=oldest_first)
    return page_from(list(found), limit=limit)


def rows_for_page(
    rows: QuerySet[Any, Row], position: Position | None, *, limit: int, oldest_first: bool = False
) -> QuerySet[Any, Row]:
    """One more than the page holds, which shows whether there is a next page."""
    time, id = _sort_key(rows)
    sign, beyond, reached = ("", "gte", "lte") if oldest_first else ("-", "lte", "gte")
    if position:
        moment, last_id = position
        passed = {time: moment, f"{id}__{reached}": last_id}
        rows = rows.filter(**{f"{time}__{beyond}": moment}).exclude(**passed)
    return rows.order_by(sign + time, sign + id)[: limit + 1]


def paged_by(rows: QuerySet[Any, Row], *, time: str, id: str) -> QuerySet[Any, Row]:
    """Have pages found by a joined table's copies of `created_at` and `id`, and so by its index."""
    aliased: QuerySet[Any, Row] = rows.alias(page_time=F(time), page_id=F(id))
    return aliased


def _sort_key(rows: QuerySet[Any, Any]) -> tuple[str, str]:
    try:
        rows.order_by("page_time")
    except FieldError:
        return "created_at", "id"
    return "page_time", "page_id"


def page_from(found: list[Row], *, limit: int) -> Page[Row]:
    return Page(found[:limit], cursor_after(found[limit - 1]) if len(found) > limit else None)


def cursor_after(row: Any) -> str:
    return _cursor(*(_from_mapping if isinstance(row, dict) else _from_record)(row))


def cursor_before(moment: datetime) -> str:
    """Leads to the rows that are older than this."""
    return _cursor(moment - INSTANT, _HIGHEST_ID)


def _cursor(moment: datetime, last_id: UUID) -> str:
    return f"{(moment - _EPOCH) // INSTANT}_{last_id.hex}"


def position_of(cursor: str | None) -> Position | None:
    if not cursor:
        return None
    ticks, _, last_id = cursor.partition("_")
    try:
        return _EPOCH + int(ticks) * INSTANT, UUID(last_id)
    except (ValueError, OverflowError):
        raise Invalid("Use the cursor that the previous page gave.", field="cursor") from None
