"""Deciding or assigning any request, with what follows: a task runs, and a proposal goes live."""

from collections.abc import Callable
from typing import Any

from accounts.actor import Actor
from approvals.models import ESCALATION_TYPES, ApprovalRequest, RequestStatus, RequestType
from approvals.operations.assigning import assign_request
from approvals.operations.decisions import approve_request, edit_request, reject_request
from approvals.operations.requests import expire_if_overdue
from approvals.queries.requests import find_request
from core.errors import Conflict, Invalid, NotFound
from core.transactions import atomically
from engine.releases.edits import apply_proposal
from engine.restoring import resume_or_cancel
from engine.tasks import approve_task
from feed.queries.items import reader_of
from inbox.operations.decisions import reject_task
from inbox.operations.tasks import assign_task, edit_task
from inbox.queries import task_of


def approve(
    *,
    actor: Actor,
    source_id: str,
    revision: int | None = None,
    arguments: Any = None,
    reason: str = "",
) -> ApprovalRequest:
    """A task's one argument is its `action`, and the reason becomes its expert opinion."""
    request = _decidable(actor, source_id)
    if task := task_of(request):
        action = _action_in(arguments)
        task = approve_task(actor=actor, task=task, revision=revision, action=action, note=reason)
        return task.request
    verdict = {"revision": revision, "arguments": arguments, "reason": reason}
    return _decide(approve_request, actor, request, **verdict)


def edit(
    *, actor: Actor, source_id: str, arguments: Any, revision: int | None = None
) -> ApprovalRequest:
    """Save other arguments without approving them."""
    request = _decidable(actor, source_id)
    if task := task_of(request):
        action, seen = _action_in(arguments), 1 if revision is None else revision
        return edit_task(actor=actor, task=task, action=action, revision=seen).request
    return edit_request(actor=actor, request=request, revision=revision, arguments=arguments)


def reject(
    *, actor: Actor, source_id: str, revision: int | None = None, reason: str = ""
) -> ApprovalRequest:
    request = _decidable(actor, source_id)
    if task := task_of(request):
        return reject_task(actor=actor, task=task, revision=revision, reason=reason).request
    return _decide(reject_request, actor, request, revision=revision, reason=reason)


def resolve_escalation(
    *, actor: Actor, source_id: str, action: str, resolution: str = "", revision: int | None = None
) -> ApprovalRequest:
    """The resolution is what the agent hears: the answer, or the reason."""
    request = _decidable(actor, source_id)
    if request.type not in ESCALATION_TYPES:
        raise NotFound("That is a waitpoint, not an escalation. Approve or reject it.")
    if action == "approve":
        return approve_request(actor=actor, request=request, revision=revision, reason=resolution)
    if action == "reject":
        return reject_request(actor=actor, request=request, revision=revision, reason=resolution)
    raise Invalid("Use approve or reject.", field="action")


def assign(*, actor: Actor, source_id: str, email: str | None) -> ApprovalRequest:
    request = _current(actor, source_id)
    if task := task_of(request):
        return assign_task(actor=actor, task=task, email=email).request
    return assign_request(actor=actor, request=request, email=email)


def _current(actor: Actor, source_id: str) -> ApprovalRequest:
    """Outside the transaction that decides, which a refusal would undo with the expiry."""
    return expire_if_overdue(find_request(actor, source_id))


def _decidable(actor: Actor, source_id: str) -> ApprovalRequest:
    reader_of(actor)
    request = _current(actor, source_id)
    if request.type == RequestType.INPUT:
        raise Conflict("This run needs an answer. Use `inbox act` with its item.")
    return request


@atomically
def _decide(
    operation: Callable[..., ApprovalRequest],
    actor: Actor,
    request: ApprovalRequest,
    **verdict: Any,
) -> ApprovalRequest:
    request = operation(actor=actor, request=request, **verdict)
    if request.type == RequestType.PROPOSAL and request.status == RequestStatus.APPROVED:
        apply_proposal(actor=actor, request=request)
    elif request.type == RequestType.RESUME and not request.is_pending:
        resume_or_cancel(actor=actor, request=request)
    return request


def _action_in(arguments: Any) -> str | None:
    match arguments:
        case None:
            return None
        case {"action": str(action), **others} if not others:
            return action
    raise Invalid('A task takes only {"action": "its new instructions"}.', field="arguments")
