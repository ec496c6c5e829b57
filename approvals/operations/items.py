"""A request's row in the feed. Callers hold the request's lock, which comes before the item's."""

from typing import Any

from accounts.actor import Actor
from accounts.models import Role
from approvals.models import ApprovalRequest, RequestType
from approvals.policy import policy_for
from core.wakeups import announce
from feed.models import Action, AttentionClass, Item, Priority
from feed.operations.deliveries import queue_deliveries
from feed.operations.items import APPROVE_OR_REJECT, as_title, raise_item, readdress_items
from feed.operations.rows import bring_back, locked, resolve, resolved_by, update

_INPUT_ACTIONS = [
    Action(id="answer", label="Answer", effect="The run resumes with it.", irreversible=True),
    Action(
        id="take_over",
        label="Take over",
        effect="The run and its task are cancelled, and the work becomes your task.",
        irreversible=True,
    ),
    Action(
        id="dismiss", label="Dismiss", effect="The run and its task end here.", irreversible=True
    ),
]


def locked_item_of(request: ApprovalRequest) -> list[Item]:
    """Its item, if it has one."""
    return locked(Item.objects.filter(pk=request.item_id)) if request.item_id else []


def raise_item_for(request: ApprovalRequest) -> None:
    role = _role_addressed(request)
    # An agent can't have it decided by someone whom the organisation would not allow.
    if request.assignee and not policy_for(request).admits(request.assignee):
        request.change(assignee=None)
        role = _role_in_charge(request)
    item = raise_item(
        brain=request.brain,
        kind=request.kind,
        source_id=request.source_id,
        body=request.body,
        sender_name=request.requested_by,
        priority=Priority.NORMAL if request.type == RequestType.PROPOSAL else Priority.HIGH,
        member=request.assignee,
        role=role,
        payload={"type": request.type.lower()},
        **_as_asking(request),
    )
    request.change(item=item)


def ask_again(request: ApprovalRequest) -> None:
    for item in locked_item_of(request):
        _bring_back(request, item, **_as_asking(request))


def readdress_item_of(request: ApprovalRequest) -> None:
    item = locked_item_of(request)
    readdress_items(item, member=request.assignee, role=_role_addressed(request))


def return_to_feed(request: ApprovalRequest, headline: str) -> None:
    """It did not end as people would assume, so it comes back as news."""
    for item in locked_item_of(request):
        _bring_back(
            request,
            item,
            title=as_title(f"{headline}: {request.title}"),
            attention_class=AttentionClass.REPAIR,
            actions=[],
            blocking=False,
            deadline=None,
        )


def pass_to_managers(request: ApprovalRequest) -> None:
    """Its assignee has left. It was for them alone, so it goes no further than it must."""
    readdress_items(locked_item_of(request), member=None, role=_role_in_charge(request))


def close_item_of(request: ApprovalRequest, *, actor: Actor, action: str) -> None:
    """Close it under the request's own title. If it is closed, say what has happened since."""
    for item in locked_item_of(request):
        if item.attention_class == AttentionClass.REPAIR:
            update([item], title=as_title(request.title))
        if item.is_open:
            resolve([item], actor=actor, action=action)
        else:
            update([item], **resolved_by(actor, action))
            announce(f"feed:{item.organisation_id}")


def _bring_back(request: ApprovalRequest, item: Item, **changes: Any) -> None:
    bring_back(item, **changes)
    assignee = request.assignee if request.assignee and request.assignee.is_active else None
    if assignee != request.assignee:
        readdress_items([item], member=None, role=_role_in_charge(request))
    queue_deliveries(item, assignee=assignee)


def _as_asking(request: ApprovalRequest) -> dict[str, Any]:
    wants_answer = request.wants_answer
    return {
        "title": as_title(request.title),
        "attention_class": AttentionClass.INPUT if wants_answer else AttentionClass.DECISION,
        "actions": _INPUT_ACTIONS if request.type == RequestType.INPUT else APPROVE_OR_REJECT,
        "blocking": request.type != RequestType.PROPOSAL,
        "deadline": request.deadline,
    }


def _role_addressed(request: ApprovalRequest) -> str:
    """With no role required, it is for everyone to see."""
    required = policy_for(request).role
    return request.role if required == Role.MEMBER else required


def _role_in_charge(request: ApprovalRequest) -> Role:
    return Role.highest([policy_for(request).role, Role.MANAGER])
