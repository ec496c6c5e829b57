"""Reading is personal and resolving is shared. Neither decides anything."""

from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID

from django.utils import timezone

from accounts.actor import Actor
from accounts.events import new_event, record_event, store_events
from accounts.permissions import Permission
from core.errors import Conflict, NotFound
from core.text import checked_text
from core.transactions import atomically
from feed.models import AttentionClass, Item, Read
from feed.operations.rows import UNRESOLVED, locked, resolve, update
from feed.operations.tallies import changing
from feed.queries.items import items_within_reach, reader_of


@dataclass(frozen=True)
class Triaged:
    """Ids that the member can't see are in neither list."""

    updated: list[Item]
    skipped: list[Item] = field(default_factory=list)


@atomically
def mark_read(*, actor: Actor, item_ids: Collection[UUID]) -> Triaged:
    items, member, now = _mine(actor, item_ids), reader_of(actor), timezone.now()
    with changing(items):
        markers = [Read(item=item, member=member, at=now) for item in items]
        Read.objects.bulk_create(markers, ignore_conflicts=True)
    return Triaged(items)


@atomically
def mark_unread(*, actor: Actor, item_ids: Collection[UUID]) -> Triaged:
    """Drops the member's own marker. What is resolved stays resolved."""
    items = _mine(actor, item_ids)
    with changing(items):
        Read.objects.filter(item__in=items, member=reader_of(actor)).delete()
    return Triaged(items)


@atomically
def resolve_items(
    *, actor: Actor, item_ids: Collection[UUID], action: str = "", orphans: Collection[UUID] = ()
) -> Triaged:
    """Decisions are skipped, except `orphans`: those whose source waits no more."""
    actor.require(Permission.DECIDE_OWN)
    action = checked_text(action, field="resolved_action", limit=64) or "acknowledged"
    triaged = Triaged([])
    for item in _mine(actor, item_ids):
        is_held = (item.blocking or not is_news(item)) and item.id not in orphans
        (triaged.skipped if is_held else triaged.updated).append(item)
    still_open = [item for item in triaged.updated if item.is_open]
    store_events(
        [
            new_event(actor=actor, subject=item, verb="resolved", action=action)
            for item in still_open
        ]
    )
    resolve(triaged.updated, actor=actor, action=action)
    return triaged


@atomically
def reopen_item(*, actor: Actor, item: Item) -> None:
    """Undo a resolve or an archive. The item returns to where it was."""
    actor.require(Permission.DECIDE_OWN)
    if not (items := _mine(actor, [item.id])):
        raise NotFound("There is no such item in your feed.")
    if not is_news(items[0]):
        raise Conflict("A decision can't be reopened.")
    if not items[0].is_open:
        record_event(actor=actor, subject=item, verb="reopened")
        with changing(items):
            update(items, **UNRESOLVED)


def is_news(item: Item) -> bool:
    """Even a decision is, once it has come back because it expired, failed or was not collected."""
    return not item.is_decision or item.attention_class == AttentionClass.REPAIR


def _mine(actor: Actor, item_ids: Collection[UUID]) -> list[Item]:
    return locked(items_within_reach(actor).filter(pk__in=item_ids))
