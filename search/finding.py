"""The newest records that hold some words, reading only where the index says they may be."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet

from core.paging import (
    INSTANT,
    Page,
    cursor_after,
    cursor_before,
    page_from,
    position_of,
    rows_for_page,
)
from search import fulltext
from search.models import Change, Partition
from search.sources import Source
from search.words import beginnings_of, holding

# One page reads at most this many records that are not indexed, and a segment for each row that it
# could show. Its cursor leads on from there, even if it found nothing.
MOST_UNINDEXED = 5_000
_EARLIEST, _LATEST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)

Rows = QuerySet[Any, Any]


@dataclass(frozen=True)
class Searchable:
    """Rows that someone may see. They have an index if they are all of one source and owner."""

    rows: Rows
    texts: tuple[str, ...]
    source: Source | None = None
    owner_id: UUID | None = None


class _Reading(NamedTuple):
    rows: list[Any]
    # Set on the last reading for a page, if older records are left.
    leads_to: str | None


def find(searchable: Searchable, words: list[str], *, limit: int, cursor: str | None) -> Page[Any]:
    """Each row is the `created_at` and `id` of a record that holds every word."""
    found: list[Any] = []
    for rows, leads_to in _Search(searchable, words, limit, cursor).readings():
        found += rows
        if len(found) > limit:
            return page_from(found, limit=limit)
        if leads_to:
            return Page(found, leads_to)
    return Page(found, None)


class _Search:
    """Each query bounds its period once at either end. Given two, SQLite may use the wider."""

    def __init__(
        self, searchable: Searchable, words: list[str], limit: int, cursor: str | None
    ) -> None:
        self._searchable, self._words, self._limit = searchable, words, limit
        self._rows = searchable.rows.values_list("created_at", "id", named=True)
        self._until = _LATEST
        if position := position_of(cursor):
            self._until, last_id = position
            self._rows = self._rows.exclude(created_at=self._until, id__gte=last_id)

    def readings(self) -> Iterator[_Reading]:
        """Newest first: all since the oldest change that the index lacks, then likely segments."""
        if (source := self._searchable.source) is None:
            yield self._read_through(since=_EARLIEST)
            return
        ours = Q(source=source.name, owner_id=self._searchable.owner_id)
        # Read before the segments, so that what is indexed in between is not missed by both.
        changed = Change.objects.filter(ours).order_by("at").values_list("at", flat=True).first()
        if changed and changed <= self._until:
            yield self._read_through(since=changed)
        if partition := Partition.objects.filter(ours).first():
            until = min(self._until, changed - INSTANT) if changed else self._until
            yield from self._read_segments(partition, until)

    def _read_through(self, *, since: datetime) -> _Reading:
        newest_first = _between(self._rows, since, self._until).order_by("-created_at", "-id")
        match list(newest_first[MOST_UNINDEXED - 1 : MOST_UNINDEXED + 1]):
            case [last, _]:
                rows = self._rows.exclude(created_at=last.created_at, id__lt=last.id)
                found = self._matches(rows, last.created_at, self._until)
                return _Reading(list(found), cursor_after(last))
        return _Reading(list(self._matches(self._rows, since, self._until)), None)

    def _read_segments(self, partition: Partition, until: datetime) -> Iterator[_Reading]:
        segments = partition.segments.filter(starts_at__lte=until).order_by("-ends_at")
        if beginnings := beginnings_of(self._words):
            segments = segments.filter(id__in=fulltext.filed_under(partition, beginnings))
        likely = list(segments.values_list("starts_at", "ends_at")[: self._limit + 1])
        for number, (start, end) in enumerate(likely[: self._limit], start=1):
            leads_to = cursor_before(start) if number == self._limit < len(likely) else None
            yield _Reading(list(self._matches(self._rows, start, min(end, until))), leads_to)

    def _matches(self, rows: Rows, start: datetime, end: datetime) -> Rows:
        matches = _between(rows, start, end).filter(holding(self._words, self._searchable.texts))
        return rows_for_page(matches, None, limit=self._limit)


def _between(rows: Rows, start: datetime, end: datetime) -> Rows:
    return rows.filter(created_at__gte=start, created_at__lte=end)
