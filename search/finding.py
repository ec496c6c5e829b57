"""The newest records that hold some words, reading only where the index says they may be."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet

from core.paging import (
    Page,
    after_cursor,
    cursor_after,
    cursor_before,
    page_from,
    position_of,
    rows_for_page,
)
from search import fulltext
from search.models import Change, Shelf, Stretch
from search.sources import Source
from search.words import beginnings_of, holding

# These bound what one page reads. Its cursor leads on from there, even if it found nothing.
MOST_STRETCHES = 12
MOST_UNINDEXED = 5_000

Rows = QuerySet[Any, Any]


@dataclass(frozen=True)
class Scope:
    """Rows that someone may see. They have an index if they are all of one source and owner."""

    rows: Rows
    texts: tuple[str, ...]
    source: Source | None = None
    owner_id: UUID | None = None


class _Period(NamedTuple):
    condition: Q
    # Set on the last period of a page, if older ones are left.
    leads_to: str | None = None


def find(scope: Scope, words: list[str], *, limit: int, cursor: str | None) -> Page[Any]:
    """Each row is the `created_at` and `id` of a record that holds every word."""
    rows = after_cursor(scope.rows, cursor).values_list("created_at", "id", named=True)
    matching = rows.filter(*(holding(word, scope.texts) for word in words))
    found: list[Any] = []
    for period in _periods(scope, rows, words, cursor):
        found += rows_for_page(matching.filter(period.condition), None, limit=limit - len(found))
        if len(found) > limit:
            return page_from(found, limit=limit)
        if period.leads_to:
            return Page(found, period.leads_to)
    return Page(found, None)


def _periods(scope: Scope, rows: Rows, words: list[str], cursor: str | None) -> Iterator[_Period]:
    """Newest first: all since the oldest change that is not indexed, then the likely stretches."""
    if scope.source is None:
        yield _newest(rows, Q())
        return
    ours = Q(source=scope.source.name, owner_id=scope.owner_id)
    # Read before the stretches, so that what is indexed in between is not missed by both.
    changed = Change.objects.filter(ours).order_by("at").values_list("at", flat=True).first()
    if changed:
        yield _newest(rows, Q(created_at__gte=changed))
    if shelf := Shelf.objects.filter(ours).first():
        stretches = shelf.stretches.all()
        if position := position_of(cursor):
            stretches = stretches.filter(starts_at__lte=position[0])
        if beginnings := beginnings_of(words):
            stretches = stretches.filter(id__in=fulltext.filed_under(shelf, beginnings))
        yield from _indexed(stretches, before=changed)


def _newest(rows: Rows, condition: Q) -> _Period:
    newest_first = rows.filter(condition).order_by("-created_at", "-id")
    match list(newest_first[MOST_UNINDEXED - 1 : MOST_UNINDEXED + 1]):
        case [last, _]:
            beyond = Q(created_at=last.created_at, id__lt=last.id)
            return _Period(Q(created_at__gte=last.created_at) & ~beyond, cursor_after(last))
    return _Period(condition)


def _indexed(stretches: QuerySet[Stretch], *, before: datetime | None) -> Iterator[_Period]:
    unread = Q(created_at__lt=before) if before else Q()
    stretches = stretches.filter(starts_at__lt=before) if before else stretches
    bounds = stretches.order_by("-ends_at").values_list("starts_at", "ends_at")
    likely = list(bounds[: MOST_STRETCHES + 1])
    for number, (start, end) in enumerate(likely[:MOST_STRETCHES], start=1):
        leaves_some = number == MOST_STRETCHES < len(likely)
        period = Q(created_at__range=(start, end)) & unread
        yield _Period(period, cursor_before(start) if leaves_some else None)
