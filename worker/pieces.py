"""Cutting what is due into pieces, so that no owner's backlog hides another's."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from uuid import UUID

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
    setbacks = dict(Setback.objects.filter(job=job.name).values_list("row_id", "until"))
    rounds = zip_longest(
        *(
            _cut(job, owner, [key for key in keys if key not in but_for_keys], alone=setbacks)
            for owner, keys in _oldest_keys(job, but_for_owners, has_setbacks=bool(setbacks))
        )
    )
    return [piece for pieces in rounds for piece in pieces if piece]


def _oldest_keys(
    job: Job, but_for_owners: Collection[str], *, has_setbacks: bool
) -> Iterator[tuple[str, list[str]]]:
    """When some owners' rows fill a page, the next page is read without those owners."""
    rows = job.due().values_list(job.owner, "pk", job.attempt or job.since)
    if has_setbacks:
        resting = Setback.objects.filter(job=job.name, until__gt=timezone.now())
        rows = rows.exclude(pk__in=resting.values("row_id"))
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
    sound = [key for key in keys if id_in(key) not in alone]
    size = job.rows_in_piece
    groups = [sound[start : start + size] for start in range(0, len(sound), size)]
    suspects = [[key] for key in keys if id_in(key) in alone]
    return [Piece(job, owner, tuple(each)) for each in (suspects + groups)[:PIECES_OF_EACH_OWNER]]
