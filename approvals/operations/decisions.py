"""A person approves or rejects a waitpoint."""

from typing import Any

from django.utils import timezone

from accounts.actor import Actor
from accounts.events import record_event
from accounts.models import Role
from accounts.signatures import countersign, signers
from approvals.arguments import canonical, check_arguments, stored_json
from approvals.models import Waitpoint, WaitpointStatus, WaitpointType
from approvals.operations.claims import TIME_TO_COLLECT
from approvals.operations.requests import lock, require_pending, settle
from approvals.queries.credentials import second_approver_for
from core.errors import Conflict, Forbidden, Invalid
from core.limits import NOTE_CHARACTERS
from core.masking import mask_secrets
from core.text import checked_text
from core.transactions import atomically
from core.wakeups import announce
from feed.operations.items import revise_items, widen_items


@atomically
def approve_waitpoint(
    *,
    actor: Actor,
    waitpoint: Waitpoint,
    revision: int | None = None,
    arguments: Any = None,
    reason: str = "",
) -> Waitpoint:
    """Sign it, with other arguments if given. It is approved once enough people have signed."""
    waitpoint = _ready_for_decision(actor, waitpoint, revision, reason)
    if waitpoint.type == WaitpointType.CREDENTIAL:
        _require_independence(actor, waitpoint)
    if arguments is not None:
        _edit(actor, waitpoint, arguments)
    signatures = countersign(waitpoint.signatures, actor=actor)
    if len(signatures) < waitpoint.approvers:
        waitpoint.change(signatures=signatures)
        _await_others(actor, waitpoint, reason)
        return waitpoint
    is_action = waitpoint.type == WaitpointType.APPROVAL
    settle(
        waitpoint,
        actor=actor,
        status=WaitpointStatus.APPROVED,
        reason=reason,
        signatures=signatures,
        decided_by=signers(signatures),
        collect_by=timezone.now() + TIME_TO_COLLECT if is_action else None,
    )
    return waitpoint


@atomically
def reject_waitpoint(
    *, actor: Actor, waitpoint: Waitpoint, revision: int | None = None, reason: str = ""
) -> Waitpoint:
    """One refusal is enough, however many have signed."""
    waitpoint = _ready_for_decision(actor, waitpoint, revision, reason)
    settle(waitpoint, actor=actor, status=WaitpointStatus.REJECTED, reason=reason)
    return waitpoint


def _ready_for_decision(
    actor: Actor, waitpoint: Waitpoint, revision: int | None, reason: str
) -> Waitpoint:
    checked_text(reason, field="reason", limit=NOTE_CHARACTERS)
    waitpoint = lock(waitpoint)
    actor.require_decision(waitpoint.assignee_id)
    require_pending(waitpoint)
    if revision not in (None, waitpoint.revision):
        raise Conflict(
            f"This request is at revision {waitpoint.revision}, not {revision}. "
            "It changed after you saw it, so look at it again."
        )
    if waitpoint.type == WaitpointType.CREDENTIAL and mask_secrets(reason) != reason:
        raise Invalid("That looks like a secret. Give leave, never the value.", field="resolution")
    return waitpoint


def _require_independence(actor: Actor, waitpoint: Waitpoint) -> None:
    rule = second_approver_for(waitpoint)
    if rule.bars(actor):
        raise Forbidden(f"You own this brain, so a second approver must decide: {rule.cause}.")


def _edit(actor: Actor, waitpoint: Waitpoint, arguments: Any) -> None:
    text, before = stored_json(arguments), waitpoint.arguments
    if canonical(arguments) == canonical(before):
        return
    if not waitpoint.editable:
        raise Invalid(
            "This request can be approved or rejected, but not edited.", field="arguments"
        )
    if isinstance(before, dict) and not isinstance(arguments, dict):
        raise Invalid("Give a JSON object.", field="arguments")
    check_arguments(arguments, waitpoint.schema)
    is_restored = canonical(arguments) == canonical(waitpoint.original_arguments)
    voided = signers(waitpoint.signatures)
    waitpoint.change(
        edited_json="" if is_restored else text, revision=waitpoint.revision + 1, signatures=[]
    )
    record_event(
        actor=actor, subject=waitpoint, verb="edited", revision=waitpoint.revision, voided=voided
    )
    revise_items(
        brain=waitpoint.brain,
        source_id=waitpoint.source_id,
        body=waitpoint.body,
        payload={"type": waitpoint.type.lower()},
    )


def _await_others(actor: Actor, waitpoint: Waitpoint, reason: str) -> None:
    record_event(
        actor=actor, subject=waitpoint, verb="signed", revision=waitpoint.revision, reason=reason
    )
    if actor.member:
        widen_items(
            brain=waitpoint.brain,
            source_id=waitpoint.source_id,
            member=actor.member,
            role=Role.MANAGER,
        )
    announce(f"feed:{actor.organisation_id}")
