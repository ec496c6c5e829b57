"""The newest records that hold some words, reading only where the index says they may be."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet

from core.compiled import compiled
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
from search.models import Change, Shelf
from search.sources import Source
from search.words import beginnings_of, holding

# One page reads at most this many records that are not indexed, and a stretch for each row that it
# could show. Its cursor leads on from there, even if it found nothing.
MOST_UNINDEXED = 5_000

Rows = QuerySet[Any, Any]


@dataclass(frozen=True)
class Scope:
    """Rows that someone may see. They have an index if they are all of one source and owner."""

    rows: Rows
    texts: tuple[str, ...]
    source: Source | None = None
    owner_id: UUID | None = None


class _Reading(NamedTuple):
    rows: list[Any]
    # Set on the last reading for a page, if older records are left.
    leads_to: str | None


def find(scope: Scope, words: list[str], *, limit: int, cursor: str | None) -> Page[Any]:
    """Each row is the `created_at` and `id` of a record that holds every word."""
    found: list[Any] = []
    for rows, leads_to in _Search(scope, words, limit, cursor).readings():
        found += rows
        if len(found) > limit:
            return page_from(found, limit=limit)
        if leads_to:
            return Page(found, leads_to)
    return Page(found, None)


class _Search:
    def __init__(self, scope: Scope, words: list[str], limit: int, cursor: str | None) -> None:
        self._scope, self._words, self._limit, self._cursor = scope, words, limit, cursor
        self._rows = after_cursor(scope.rows, cursor).values_list("created_at", "id", named=True)

    def readings(self) -> Iterator[_Reading]:
        """Newest first: all since the oldest change that the index lacks, then likely stretches."""
        if (source := self._scope.source) is None:
            yield self._read_through(self._rows)
            return
        ours = Q(source=source.name, owner_id=self._scope.owner_id)
        # Read before the stretches, so that what is indexed in between is not missed by both.
        changed = Change.objects.filter(ours).order_by("at").values_list("at", flat=True).first()
        if changed:
            yield self._read_through(self._rows.filter(created_at__gte=changed))
        if shelf := Shelf.objects.filter(ours).first():
            yield from self._read_stretches(shelf, before=changed)

    def _read_through(self, rows: Rows) -> _Reading:
        match list(rows.order_by("-created_at", "-id")[MOST_UNINDEXED - 1 : MOST_UNINDEXED + 1]):
            case [last, _]:
                rows = rows.filter(created_at__gte=last.created_at)
                rows = rows.exclude(created_at=last.created_at, id__lt=last.id)
                return _Reading(list(self._matches_in(rows)), cursor_after(last))
        return _Reading(list(self._matches_in(rows)), None)

    def _read_stretches(self, shelf: Shelf, *, before: datetime | None) -> Iterator[_Reading]:
        rows, stretches = self._rows, shelf.stretches.order_by("-ends_at")
        if before:
            rows = rows.filter(created_at__lt=before)
            stretches = stretches.filter(starts_at__lt=before)
        if position := position_of(self._cursor):
            stretches = stretches.filter(starts_at__lte=position[0])
        if beginnings := beginnings_of(self._words):
            stretches = stretches.filter(id__in=fulltext.filed_under(shelf, beginnings))

        def between(start: datetime, end: datetime) -> Rows:
            return self._matches_in(rows.filter(created_at__gte=start, created_at__lte=end))

        matches_between = compiled(between, prepare=False)
        likely = list(stretches.values_list("starts_at", "ends_at")[: self._limit + 1])
        for number, (start, end) in enumerate(likely[: self._limit], start=1):
            leaves_some = number == self._limit < len(likely)
            yield _Reading(
                matches_between(start, end), cursor_before(start) if leaves_some else None
            )

    def _matches_in(self, rows: Rows) -> Rows:
        matches = rows.filter(holding(self._words, self._scope.texts))
        return rows_for_page(matches, None, limit=self._limit)
