"""An item together with what stands behind it now."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from accounts.actor import Actor
from accounts.signatures import signer_names
from approvals.models import Waitpoint, WaitpointType
from approvals.queries.credentials import SecondApprover, second_approver_for
from approvals.queries.requests import run_of
from core.errors import NotFound
from core.text import storable
from engine.feed.sources import catch_up_with_deadlines
from feed.models import DECISION_KINDS, Item, ItemKind
from feed.queries.items import find_item, items_of_source, valid_ids
from inbox.models import Task


@dataclass(frozen=True)
class Card:
    item: Item
    waitpoint: Waitpoint | None = None
    task: Task | None = None

    @property
    def source_missing(self) -> bool | None:
        """Whether nothing that could be decided backs it. None for kinds that have no source."""
        if self.item.kind not in (ItemKind.WAITPOINT, ItemKind.ESCALATION):
            return None
        if self.task:
            return not self.task.is_waiting
        return not (self.waitpoint and self.waitpoint.is_pending)

    @property
    def second_approver(self) -> SecondApprover | None:
        if self.waitpoint and self.waitpoint.type == WaitpointType.CREDENTIAL:
            return second_approver_for(self.waitpoint)
        return None

    @property
    def payload(self) -> dict[str, Any]:
        """The item's own, with the source's present state. Arguments are exact and unmasked."""
        payload: dict[str, Any] = self.item.payload
        if self.task:
            return payload | _state_of_task(self.task)
        return payload | _state_of_waitpoint(self.waitpoint) if self.waitpoint else payload


def card_of(*, actor: Actor, item_id: UUID | str) -> Card:
    catch_up_with_deadlines(actor)
    item = find_item(actor=actor, item_id=item_id)
    if not item.is_decision:
        return Card(item)
    if ids := valid_ids([item.source_id]):
        return Card(item, waitpoint=Waitpoint.objects.filter(id__in=ids).first())
    tasks = Task.objects.select_related("workflow", "entry", "assignee__user")
    return Card(item, task=tasks.filter(reference=item.source_id).first())


def card_of_source(*, actor: Actor, source_id: str) -> Card:
    items = items_of_source(actor, storable(source_id.strip().lower()))
    for item_id in items.filter(kind__in=DECISION_KINDS).values_list("id", flat=True):
        return card_of(actor=actor, item_id=item_id)
    raise NotFound("Nothing in your feed has that source id.")


def _state_of_task(task: Task) -> dict[str, Any]:
    return {
        "status": task.status,
        "revision": task.revision,
        "arguments": {"action": task.action},
        "editable": True,
        "signed_by": signer_names(task.signatures),
        "decided_by": task.decided_by or None,
    }


def _state_of_waitpoint(waitpoint: Waitpoint) -> dict[str, Any]:
    run = run_of(waitpoint)
    return {
        "status": waitpoint.status,
        "progress": waitpoint.progress,
        "revision": waitpoint.revision,
        "tool": waitpoint.tool or None,
        "arguments": waitpoint.arguments,
        "original_arguments": waitpoint.original_arguments if waitpoint.edited else None,
        "schema": waitpoint.schema,
        "editable": waitpoint.editable,
        "edited": waitpoint.edited,
        "diff": (waitpoint.proposal or {}).get("diff"),
        "credential": waitpoint.credential or None,
        "approvers": waitpoint.approvers,
        "signed_by": signer_names(waitpoint.signatures),
        "reason": waitpoint.reason or None,
        "decided_by": waitpoint.decided_by or None,
        "outcome": waitpoint.outcome,
        "run_id": run and str(run.id),
        "run_reference": run and run.reference,
    }
