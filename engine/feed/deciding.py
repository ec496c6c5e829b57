"""Deciding or assigning a task, a waitpoint or an escalation, by the source id on its card."""

from typing import Any

from accounts.actor import Actor
from approvals.models import ESCALATION_TYPES, Waitpoint, WaitpointStatus, WaitpointType
from approvals.operations.decisions import approve_waitpoint, reject_waitpoint
from approvals.operations.requests import assign_waitpoint
from core.errors import Conflict, Invalid, NotFound
from core.transactions import atomically
from engine.feed.sources import find_source
from engine.releases.edits import apply_proposal
from engine.tasks import approve_task
from feed.queries.items import reader_of
from inbox.models import Task
from inbox.operations.decisions import reject_task
from inbox.operations.tasks import assign_task


def approve(
    *,
    actor: Actor,
    source_id: str,
    revision: int | None = None,
    arguments: Any = None,
    reason: str = "",
) -> Task | Waitpoint:
    """A task's one argument is its `action`, and the reason becomes its expert opinion."""
    source = _decidable(actor, source_id)
    if isinstance(source, Waitpoint):
        return _approve_and_apply(actor, source, revision, arguments, reason)
    action = _action_in(arguments)
    return approve_task(actor=actor, task=source, revision=revision, action=action, note=reason)


def reject(
    *, actor: Actor, source_id: str, revision: int | None = None, reason: str = ""
) -> Task | Waitpoint:
    source = _decidable(actor, source_id)
    if isinstance(source, Waitpoint):
        return reject_waitpoint(actor=actor, waitpoint=source, revision=revision, reason=reason)
    return reject_task(actor=actor, task=source, revision=revision, reason=reason)


def resolve_escalation(
    *, actor: Actor, source_id: str, action: str, resolution: str = ""
) -> Waitpoint:
    """The resolution is what the agent hears: the answer, or the reason."""
    source = _decidable(actor, source_id)
    if not isinstance(source, Waitpoint) or source.type not in ESCALATION_TYPES:
        raise NotFound("That is a waitpoint, not an escalation. Approve or reject it.")
    if action == "approve":
        return approve_waitpoint(actor=actor, waitpoint=source, reason=resolution)
    if action == "reject":
        return reject_waitpoint(actor=actor, waitpoint=source, reason=resolution)
    raise Invalid("Use approve or reject.", field="action")


def assign(*, actor: Actor, source_id: str, email: str | None) -> Task | Waitpoint:
    source = find_source(actor, source_id)
    if isinstance(source, Waitpoint):
        return assign_waitpoint(actor=actor, waitpoint=source, email=email)
    return assign_task(actor=actor, task=source, email=email)


def _decidable(actor: Actor, source_id: str) -> Task | Waitpoint:
    reader_of(actor)
    source = find_source(actor, source_id)
    if isinstance(source, Waitpoint) and source.type == WaitpointType.INPUT:
        raise Conflict("This run needs an answer. Use `inbox act` with its item.")
    return source


@atomically
def _approve_and_apply(
    actor: Actor, waitpoint: Waitpoint, revision: int | None, arguments: Any, reason: str
) -> Waitpoint:
    waitpoint = approve_waitpoint(
        actor=actor, waitpoint=waitpoint, revision=revision, arguments=arguments, reason=reason
    )
    if waitpoint.type == WaitpointType.PROPOSAL and waitpoint.status == WaitpointStatus.APPROVED:
        apply_proposal(actor=actor, waitpoint=waitpoint)
    return waitpoint


def _action_in(arguments: Any) -> str | None:
    match arguments:
        case None:
            return None
        case {"action": str(action), **others} if not others:
            return action
    raise Invalid('A task takes only {"action": "its new instructions"}.', field="arguments")
