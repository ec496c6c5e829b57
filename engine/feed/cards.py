"""An item together with the request that stands behind it now."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from accounts.actor import Actor
from approvals.models import ApprovalRequest
from approvals.operations.requests import catch_up_with_deadlines
from approvals.policy import policy_for
from approvals.queries.credentials import SecondApprover
from approvals.queries.requests import run_of
from core.errors import NotFound
from feed.models import Item, ItemKind
from feed.queries.items import find_item
from inbox.models import Task
from inbox.queries import task_of


@dataclass(frozen=True)
class Card:
    item: Item
    request: ApprovalRequest | None = None

    @property
    def source_missing(self) -> bool | None:
        """Whether nothing that could be decided backs it. None for kinds that have no source."""
        if self.item.kind not in (ItemKind.WAITPOINT, ItemKind.ESCALATION):
            return None
        return not (self.request and self.request.is_pending)

    @property
    def second_approver(self) -> SecondApprover | None:
        return policy_for(self.request).second_approver if self.request else None

    @property
    def payload(self) -> dict[str, Any]:
        """The item's own, with the request's present state. Arguments are exact and unmasked."""
        payload: dict[str, Any] = self.item.payload
        if self.request is None:
            return payload
        task = task_of(self.request)
        details = _state_of_task(task) if task else _state_of_waitpoint(self.request)
        return payload | details | _terms_of(self.request) | decision_of(self.request)


def card_of(*, actor: Actor, item_id: UUID | str) -> Card:
    catch_up_with_deadlines(actor)
    item = find_item(actor=actor, item_id=item_id)
    if not item.is_decision:
        return Card(item)
    related = ("brain", "assignee__user", "task__workflow", "task__entry")
    return Card(item, ApprovalRequest.objects.select_related(*related).filter(item=item).first())


def card_of_source(*, actor: Actor, source_id: str) -> Card:
    requests = ApprovalRequest.objects.visible_to(actor).named(source_id)
    for item_id in requests.exclude(item=None).values_list("item", flat=True):
        return card_of(actor=actor, item_id=item_id)
    raise NotFound("Nothing in your feed has that source id.")


def decision_of(request: ApprovalRequest) -> dict[str, Any]:
    """How far deciding it has got. A task has statuses of its own."""
    return {
        "status": (task_of(request) or request).status,
        "revision": request.revision,
        "decided_by": request.decided_by or None,
        "signed_by": policy_for(request).signed_by(),
    }


def _terms_of(request: ApprovalRequest) -> dict[str, Any]:
    policy = policy_for(request)
    return {
        "approvers": policy.people,
        "role": policy.role,
        "notes": [
            {"by": each.name, "note": each.note} for each in policy.signatures() if each.note
        ],
        "revocable": request.is_revocable,
        "restored": request.is_restored,
    }


def _state_of_task(task: Task) -> dict[str, Any]:
    return {"arguments": {"action": task.action}, "editable": True}


def _state_of_waitpoint(request: ApprovalRequest) -> dict[str, Any]:
    run = run_of(request)
    return {
        "progress": request.progress,
        "tool": request.tool or None,
        "arguments": request.arguments,
        "original_arguments": request.original_arguments if request.edited else None,
        "schema": request.schema,
        "editable": request.editable,
        "edited": request.edited,
        "diff": (request.proposal or {}).get("diff"),
        "credential": request.credential or None,
        "reason": request.reason or None,
        "outcome": request.outcome,
        "run_id": run and str(run.id),
        "run_reference": run and run.reference,
    }
