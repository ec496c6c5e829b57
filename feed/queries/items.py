"""One member's feed.

A member belongs to a few audiences. Each audience's open and resolved items are a range of an
index, already in order, so a page is a merge of a few short reads however long the feed is.
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice
from operator import attrgetter
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from accounts.actor import Actor
from accounts.models import Member
from accounts.permissions import Permission
from core.errors import Forbidden, Invalid, NotFound, not_one_of
from core.limits import PAGE_ROWS
from core.references import is_uuid
from core.sql import fetch, placeholders
from feed.audiences import audiences_including
from feed.models import DECISION_KINDS, Item, ItemKind, ItemState, ItemStatus, Read, Tally

PAGE_SIZE = 100
STATES = (*ItemState.values, "active", "all")
_TALLIES = "SELECT scope, count FROM feed_tally WHERE organisation_id = %s AND scope IN ({})"


class Order(StrEnum):
    NEWEST = "recency"
    URGENT = "urgency"


@dataclass(frozen=True)
class FeedPage:
    rows: list[Item]
    next_cursor: str | None
    unread_count: int


@dataclass(frozen=True)
class Counts:
    """Open items in one audience, and how many of them the member has read."""

    open: int
    read: int

    @property
    def unread(self) -> int:
        return self.open - self.read


def unread_count(member: Member) -> int:
    return _unread_in(_counts_by_audience(member))


def unread_counts(colleagues: Sequence[Member]) -> dict[UUID, int]:
    scopes = {scope for member in colleagues for pair in _scopes(member).items() for scope in pair}
    totals = _summed(_tallies(colleagues[0].organisation_id, tuple(scopes)))
    return {member.pk: _unread_in(_counts_in(totals, _scopes(member))) for member in colleagues}


def list_items(
    *,
    member: Member,
    state: str = "all",
    kind: str = "",
    order: Order = Order.NEWEST,
    limit: int = PAGE_SIZE,
    cursor: str | None = None,
) -> FeedPage:
    if state not in STATES:
        raise not_one_of(STATES, field="state")
    items = read_by(member, Item.objects.filter(organisation_id=member.organisation_id))
    items = items.defer("body", "payload").order_by(order.value, "id")
    if kind:
        if kind not in ItemKind.values:
            raise not_one_of(ItemKind.values, field="kind")
        items = items.filter(kind=kind)
    if cursor:
        items = items.filter(_after(cursor, order))
    if state == ItemState.UNREAD:
        items = items.filter(~Exists(_marker_of(member)))
    elif state == ItemState.READ:
        items = items.filter(reads__member=member)

    limit = min(limit, PAGE_ROWS)
    counts = _counts_by_audience(member)
    ranges = [
        items.filter(audience=audience, status=status)[:length]
        for audience in counts
        for status, length in _lengths(state, counts[audience], limit + 1).items()
        if length > 0
    ]
    position = attrgetter(order.value, "id")
    rows = list(islice(heapq.merge(*ranges, key=position), limit + 1))
    next_cursor = "{}_{.hex}".format(*position(rows[limit - 1])) if len(rows) > limit else None
    return FeedPage(rows[:limit], next_cursor, _unread_in(counts))


def reader_of(actor: Actor) -> Member:
    if actor.member is None or not actor.is_person:
        raise Forbidden("The feed is for people. Use the console or a personal token.")
    return actor.member


def items_within_reach(actor: Actor) -> QuerySet[Item]:
    """The member's own feed and, for those who may decide anything, every decision."""
    member = reader_of(actor)
    reach = Q(audience__in=audiences_including(member)) | Q(target_user_id=member.user_id)
    if actor.can(Permission.DECIDE_ANY):
        reach |= Q(kind__in=DECISION_KINDS)
    return Item.objects.filter(reach, organisation_id=member.organisation_id)


def items_of_source(actor: Actor, source_id: str) -> QuerySet[Item]:
    """Found apart, or SQLite would look through the member's whole feed for the source."""
    named = list(Item.objects.filter(source_id=source_id).values_list("id", flat=True))
    return items_within_reach(actor).filter(pk__in=named)


def find_item(*, actor: Actor, item_id: UUID | str) -> Item:
    items = read_by(reader_of(actor), items_within_reach(actor))
    for item in items.filter(pk__in=valid_ids([item_id])).select_related("brain"):
        return item
    raise NotFound("There is no such item in your feed.")


def valid_ids(candidates: Iterable[UUID | str]) -> set[UUID]:
    """Those that could be an item's id. The others simply name nothing."""
    return {UUID(str(each)) for each in candidates if is_uuid(str(each).lower())}


def _counts_by_audience(member: Member) -> dict[str, Counts]:
    scopes = _scopes(member)
    tallies = _tallies(member.organisation_id, (*scopes, *scopes.values()))
    return _counts_in(_summed(tallies), scopes)


def _scopes(member: Member) -> dict[str, str]:
    """Each of the member's audiences, and the scope in which their reading of it is counted."""
    return {each: Tally.read_scope(each, member.pk) for each in audiences_including(member)}


def _tallies(organisation_id: UUID, scopes: tuple[str, ...]) -> list[tuple[str, int]]:
    return fetch(_TALLIES.format(placeholders(scopes)), [organisation_id.hex, *scopes])


def _summed(tallies: Iterable[tuple[str, int]]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for scope, count in tallies:
        totals[scope] += count
    return totals


def _counts_in(totals: Counter[str], scopes: dict[str, str]) -> dict[str, Counts]:
    """For each of the audiences that has ever had an item."""
    return {
        audience: Counts(totals[audience], totals[read_scope])
        for audience, read_scope in scopes.items()
        if audience in totals
    }


def _unread_in(counts: dict[str, Counts]) -> int:
    return sum(each.unread for each in counts.values())


def _lengths(state: str, counts: Counts, wanted: int) -> dict[str, int]:
    """How many rows to ask for. Knowing how many exist stops a search at the last of them."""
    existing = {"unread": counts.unread, "read": counts.read, "resolved": 0}.get(state, counts.open)
    return {
        ItemStatus.OPEN: min(wanted, existing),
        ItemStatus.RESOLVED: wanted if state in ("resolved", "all") else 0,
    }


def _marker_of(member: Member) -> QuerySet[Read]:
    return Read.objects.filter(member=member, item=OuterRef("pk"))


def read_by(member: Member, items: QuerySet[Item]) -> QuerySet[Item]:
    return items.annotate(read_at=Subquery(_marker_of(member).values("at")))  # type: ignore[no-redef]


def _after(cursor: str, order: Order) -> Q:
    try:
        number, _, hex_id = cursor.partition("_")
        position, item_id = int(number), UUID(hex_id)
    except ValueError:
        raise Invalid("Give the next_cursor of the page before.", field="cursor") from None
    beyond = Q((f"{order}__gt", position)) | Q(id__gt=item_id)
    return Q((f"{order}__gte", position)) & beyond
