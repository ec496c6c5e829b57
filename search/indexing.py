"""Bringing the index up to date, a segment at a time, away from the requests that write."""

import random
import time
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Min, QuerySet

from core.paging import INSTANT
from core.transactions import atomically
from search import fulltext
from search.models import Change, Partition, Segment
from search.sources import SOURCES
from search.words import terms_by_slice

# Fewer new records than this are quicker to read through than to index.
SEGMENT_RECORDS = 256
MOST_CHARACTERS = 16_000_000
_MOST_SECONDS = 4  # a large backlog goes over several sweeps
_CHANGES_AT_ONCE = 10_000
_RECORDS_IN_MEMORY = 8


@dataclass(frozen=True)
class _Rewrite:
    starts_at: datetime
    ends_at: datetime
    replaces: Segment | None
    # It was cut short, and the records just after it are in no segment.
    leaves_some: bool


def index_changes() -> None:
    stop_at = time.monotonic() + _MOST_SECONDS
    for partition in _partitions_behind():
        while (rewrite := _next_rewrite(partition)) and _perform(partition, rewrite):
            if time.monotonic() > stop_at:
                return


def _partitions_behind() -> list[Partition]:
    """In any order, so that one backlog keeps no other waiting."""
    changed = Change.objects.values_list("owner_id", "source").annotate(Count("at"), Min("at"))
    known = {
        (partition.owner_id, partition.source): partition for partition in Partition.objects.all()
    }
    behind = []
    for owner_id, source, count, oldest in changed:
        partition = known.get((owner_id, source))
        if count >= SEGMENT_RECORDS or (partition and _is_indexed(partition, oldest)):
            behind.append(
                partition or Partition.objects.get_or_create(owner_id=owner_id, source=source)[0]
            )
    return random.sample(behind, len(behind))


def _is_indexed(partition: Partition, moment: datetime) -> bool:
    return partition.indexed_until is not None and moment <= partition.indexed_until


def _next_rewrite(partition: Partition) -> _Rewrite | None:
    """The segment that should hold the oldest change: a new one, or one in another's place."""
    changed = list(
        _changes(partition).order_by("at").values_list("at", flat=True)[:SEGMENT_RECORDS]
    )
    if not changed or (len(changed) < SEGMENT_RECORDS and not _is_indexed(partition, changed[0])):
        return None
    start, end, stale = changed[0], None, None
    if following := partition.segments.filter(ends_at__gte=start).order_by("ends_at").first():
        if following.starts_at <= start:
            start, end, stale = following.starts_at, following.ends_at, following
        else:
            end = following.starts_at - INSTANT
    records = _records(partition).filter(created_at__gte=start)
    records = records.filter(created_at__lte=end) if end else records
    places = list(records.values_list("created_at", flat=True)[: 2 * SEGMENT_RECORDS])
    if len(places) == 2 * SEGMENT_RECORDS and places[SEGMENT_RECORDS - 1] != end:
        return _Rewrite(start, places[SEGMENT_RECORDS - 1], stale, leaves_some=True)
    return _Rewrite(start, end or max(changed[-1:] + places), stale, leaves_some=False)


def _perform(partition: Partition, rewrite: _Rewrite) -> bool:
    period = (rewrite.starts_at, rewrite.ends_at)
    # Listed before the texts are read, so that a change made meanwhile stays to be indexed.
    changes = _changes(partition).filter(at__range=period).values_list("id", flat=True)
    change_ids = list(changes[:_CHANGES_AT_ONCE])
    terms = _terms_of(_records(partition).filter(created_at__range=period), partition)
    return _store(partition, rewrite, terms, change_ids)


def _terms_of(records: QuerySet[Any], partition: Partition) -> set[str] | None:
    """None if there is too much text to be worth holding up the worker for."""
    terms: set[str] = set()
    characters = 0
    for texts in records.values_list(*SOURCES[partition.source].texts).iterator(_RECORDS_IN_MEMORY):
        characters += sum(map(len, texts))
        if characters > MOST_CHARACTERS:
            return None
        for some in terms_by_slice(" ".join(texts)):
            terms |= some
            if len(terms) > fulltext.MOST_TERM_BYTES:  # too many, however short they are
                return None
    return terms


@atomically
def _store(
    partition: Partition, rewrite: _Rewrite, terms: set[str] | None, change_ids: list[int]
) -> bool:
    until = max(rewrite.ends_at, partition.indexed_until or rewrite.ends_at)
    as_it_was_read = Partition.objects.filter(id=partition.id, revision=partition.revision)
    if not as_it_was_read.update(revision=partition.revision + 1, indexed_until=until):
        return False
    Change.objects.filter(id__in=change_ids).delete()
    if rewrite.leaves_some:  # whose own changes may have been cleared long ago
        left_over = rewrite.ends_at + INSTANT
        Change.objects.create(source=partition.source, owner_id=partition.owner_id, at=left_over)
    if stale := rewrite.replaces:
        fulltext.forget(stale)
        Segment.objects.filter(id=stale.id).delete()
    segment = partition.segments.create(starts_at=rewrite.starts_at, ends_at=rewrite.ends_at)
    fulltext.file_under(segment, terms)
    partition.refresh_from_db()
    return True


def _changes(partition: Partition) -> QuerySet[Change]:
    return Change.objects.filter(owner_id=partition.owner_id, source=partition.source)


def _records(partition: Partition) -> QuerySet[Any]:
    source = SOURCES[partition.source]
    records = source.model._base_manager.filter(**{source.owner: partition.owner_id})
    return records.order_by("created_at")
