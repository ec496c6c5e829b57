"""Cutting what is due into pieces, so that no owner's backlog hides another's."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from core.jobs import Job, id_in, key_of
from worker.models import Setback

ROWS_AT_ONCE = 100
# Few, so that whoever comes next waits for little before the next look.
PIECES_OF_EACH_OWNER = 16


@dataclass(frozen=True)
class Piece:
    job: Job
    owner: str
    keys: tuple[str, ...]


def pieces_due(
    job: Job, *, but_for_owners: Collection[str] = (), but_for_keys: Container[str] = ()
) -> list[Piece]:
    """The oldest few of each owner: everyone's first, then everyone's second, and so on."""
    rows = job.due()
    if not (oldest := dict(_oldest_keys(job, rows, but_for_owners))):
        return []
    setbacks = Setback.objects.filter(job=job.name)
    if troubled := set(setbacks.values_list("row_id", flat=True)):
        resting = setbacks.filter(until__gt=timezone.now()).values("row_id")
        oldest = dict(_oldest_keys(job, rows.exclude(pk__in=resting), but_for_owners))
    of_each = (
        _cut(job, owner, [key for key in keys if key not in but_for_keys], alone=troubled)
        for owner, keys in oldest.items()
    )
    return [piece for turn in zip_longest(*of_each) for piece in turn if piece]


def _oldest_keys(
    job: Job, due: QuerySet[Any], but_for_owners: Collection[str]
) -> Iterator[tuple[str, list[str]]]:
    """When some owners' rows fill a page, the next page is read without those owners."""
    rows = due.values_list(job.owner, "pk", job.attempt or job.since)
    seen, size = set(but_for_owners), max(ROWS_AT_ONCE, job.rows_in_piece)
    while True:
        page = list((rows.exclude(**{f"{job.owner}__in": seen}) if seen else rows)[:size])
        keys = defaultdict(list)
        for owner, row_id, attempt in page:
            keys[str(owner)].append(key_of(row_id, attempt))
        yield from keys.items()
        if len(page) < size:
            return
        seen.update(keys)


def _cut(job: Job, owner: str, keys: list[str], *, alone: Container[UUID]) -> list[Piece]:
    suspects = [key for key in keys if alone and id_in(key) in alone]
    sound = [key for key in keys if key not in suspects]
    size = job.rows_in_piece
    groups = [sound[start : start + size] for start in range(0, len(sound), size)]
    groups = [[key] for key in suspects] + groups
    return [Piece(job, owner, tuple(each)) for each in groups[:PIECES_OF_EACH_OWNER]]
