"""Marking items read, unread or resolved, one at a time or in bulk."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from accounts.actor import Actor
from approvals.models import ApprovalRequest, RequestStatus
from approvals.operations.requests import catch_up_with_deadlines
from core.errors import Conflict, Invalid, not_one_of
from core.limits import PAGE_ROWS
from feed.models import Item, ItemKind, ItemState
from feed.operations.triage import (
    Triaged,
    is_news,
    mark_read,
    mark_unread,
    reopen_item,
    resolve_items,
)
from feed.queries.items import find_item, valid_ids

_HOW_TO_CLOSE: dict[str, str] = {
    ItemKind.WAITPOINT: "signalbox waitpoint approve|reject {item.source_id}",
    ItemKind.ESCALATION: "signalbox escalation resolve {item.source_id} --action approve|reject",
    ItemKind.RUN_NEEDS_HUMAN: "signalbox inbox act {item.id} --action answer|take_over|dismiss",
}


@dataclass(frozen=True)
class BulkResult:
    updated: int
    skipped_ids: list[str]
    not_found: int


def set_state(*, actor: Actor, item_id: UUID | str, state: str, resolved_action: str = "") -> Item:
    """The item as it then stands for this member."""
    catch_up_with_deadlines(actor)
    item = find_item(actor=actor, item_id=item_id)
    # A decision whose request is gone, or waits no more, may be dismissed like any news.
    is_waiting = ApprovalRequest.objects.filter(item=item, status=RequestStatus.PENDING).exists()
    orphans = set() if is_waiting or is_news(item) else {item.id}
    if _move(actor, {item.id}, state, resolved_action, orphans).skipped:
        how = _HOW_TO_CLOSE.get(item.kind, "signalbox inbox act {item.id}").format(item=item)
        raise Conflict(
            f"This {item.kind} still waits for a decision, so it can't be resolved or archived. "
            f"Decide it on its card, or with `{how}`."
        )
    return find_item(actor=actor, item_id=item.id)


def set_states(
    *, actor: Actor, item_ids: Sequence[UUID | str], state: str, resolved_action: str = ""
) -> BulkResult:
    """Resolving skips every decision: none is ever closed as one of a crowd."""
    if not 1 <= len(item_ids) <= PAGE_ROWS:
        raise Invalid(f"Give from 1 to {PAGE_ROWS} ids.", field="ids")
    named = {str(each).lower() for each in item_ids}
    moved = _move(actor, valid_ids(named), state, resolved_action, orphans=set())
    skipped_ids = [str(item.id) for item in moved.skipped]
    updated = len(moved.updated)
    return BulkResult(updated, skipped_ids, not_found=len(named) - updated - len(skipped_ids))


def reopen(*, actor: Actor, item_id: UUID | str) -> Item:
    reopen_item(actor=actor, item=find_item(actor=actor, item_id=item_id))
    return find_item(actor=actor, item_id=item_id)


def _move(actor: Actor, ids: set[UUID], state: str, action: str, orphans: set[UUID]) -> Triaged:
    match state:
        case ItemState.READ:
            return mark_read(actor=actor, item_ids=ids)
        case ItemState.UNREAD:
            return mark_unread(actor=actor, item_ids=ids)
        case ItemState.RESOLVED:
            return resolve_items(actor=actor, item_ids=ids, action=action, orphans=orphans)
    raise not_one_of(ItemState.values, field="state")
