"""What sources do to their items. Callers have checked permission, and record the event."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Brain, Member
from core.limits import TITLE_CHARACTERS
from core.masking import mask_secrets
from core.text import storable, storable_json
from core.transactions import atomically
from feed.audiences import audience_of
from feed.models import Action, AttentionClass, Item, ItemStatus, Priority, Read
from feed.operations.deliveries import queue_deliveries
from feed.operations.rows import bring_back, locked, resolve, update
from feed.operations.tallies import changing, count_new

APPROVE_OR_REJECT = [
    Action(id="approve", label="Approve", effect="The work goes ahead.", irreversible=True),
    Action(id="reject", label="Reject", effect="The work does not go ahead.", irreversible=True),
]

# What a repeat replaces on its thread's row.
_LATEST = ("source_id", "title", "body", "payload", "sender_name", "priority")
# How many of its latest sources an open thread remembers, so that an action can reach them all.
SOURCES_KEPT = 200


@atomically
def raise_item(
    *,
    brain: Brain,
    kind: str,
    source_id: str,
    title: str,
    body: str = "",
    sender_type: str = "agent",
    sender_name: str = "",
    priority: str = Priority.NORMAL,
    blocking: bool = False,
    member: Member | None = None,
    role: str = "",
    thread_key: str = "",
    attention_class: str = "",
    actions: Sequence[Action] | None = None,
    payload: Mapping[str, Any] | None = None,
    deadline: datetime | None = None,
) -> Item:
    """Put something in the feed of a member, of a role and those above it, or of everyone."""
    now = timezone.now()
    item = Item(
        brain=brain,
        organisation_id=brain.organisation_id,
        kind=kind,
        source_id=source_id,
        title=as_title(title),
        body=_as_body(body),
        payload=storable_json(dict(payload or {})),
        sender_type=sender_type,
        sender_name=storable(sender_name),
        priority=priority,
        attention_class=attention_class,
        actions=list(actions or ()),
        blocking=blocking,
        deadline=deadline,
        audience=audience_of(member, role),
        target_user_id=member.user_id if member else None,
        target_role="" if member else role,
        raised_at=now,
        updated_at=now,
    )
    item.place()
    if item.is_decision:
        item.attention_class = attention_class or AttentionClass.DECISION
        item.actions = item.actions or APPROVE_OR_REJECT
    elif thread_key:
        return _raise_in_thread(item, thread_key, member)
    item.insert()
    return _introduce(item, member)


@atomically
def close_items(*, actor: Actor, brain_id: UUID, source_id: str, action: str) -> None:
    """What they told of is over, for everyone."""
    items = Item.objects.filter(brain=brain_id, source_id=source_id, status=ItemStatus.OPEN)
    resolve(locked(items), actor=actor, action=action)


def readdress_items(items: Sequence[Item], *, member: Member | None, role: str = "") -> None:
    """Hand the locked items to a member, who is told, or else back to a role or to everyone."""
    audience = audience_of(member, role)
    items = [item for item in items if item.audience != audience]
    mark_unread_for_all(items)
    with changing(items):
        user_id = member.user_id if member else None
        update(items, audience=audience, target_user_id=user_id, target_role="" if member else role)
    for item in items:
        if member and item.is_open:
            queue_deliveries(item, assignee=member, only_assignee=True)


def widen_items(items: Sequence[Item], *, member: Member, role: str) -> None:
    """The member has done their part of what was addressed to them; a role must do the rest."""
    items = [item for item in items if item.audience == audience_of(member)]
    with changing(items):
        update(items, audience=audience_of(None, role), target_role=role)
    for item in items:
        queue_deliveries(item, assignee=None)


def mark_unread_for_all(items: Sequence[Item], *, but: Member | None = None) -> None:
    """There is more to these locked items than whoever read them has seen."""
    with changing(items):
        Read.objects.filter(item__in=items).exclude(member=but).delete()
        update(items)


def reword_items(items: Sequence[Item], *, body: str, payload: Mapping[str, Any]) -> None:
    update(items, body=_as_body(body), payload=storable_json(dict(payload)))


def _raise_in_thread(latest: Item, thread_key: str, member: Member | None) -> Item:
    fields = {field.attname: getattr(latest, field.attname) for field in Item._meta.concrete_fields}
    item, is_first = Item.objects.select_for_update(no_key=True).get_or_create(
        brain=latest.brain,
        thread_key=thread_key,
        audience=latest.audience,
        sender_type=latest.sender_type,
        defaults={**fields, "thread_key": thread_key},
    )
    if is_first:
        return _introduce(item, member)
    ranks = Priority.values
    is_news = not item.is_open or ranks.index(latest.priority) > ranks.index(item.priority)
    actions = {action["id"]: action for action in (*item.actions, *latest.actions)}
    if item.is_open and item.actions:
        earlier = [item.source_id, *item.payload.get("earlier_source_ids", ())]
        latest.payload["earlier_source_ids"] = earlier[: SOURCES_KEPT - 1]
    changes = {name: getattr(latest, name) for name in _LATEST}
    bring_back(item, count=item.count + 1, actions=list(actions.values()), **changes)
    if is_news:
        queue_deliveries(item, assignee=member)
    return item


def _introduce(item: Item, member: Member | None) -> Item:
    count_new(item)
    queue_deliveries(item, assignee=member)
    return item


def _as_body(text: str) -> str:
    return mask_secrets(storable(text))


def as_title(text: str) -> str:
    title = " ".join(_as_body(text).split())
    return title if len(title) <= TITLE_CHARACTERS else f"{title[: TITLE_CHARACTERS - 1]}…"
