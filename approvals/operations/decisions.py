"""Approving and rejecting. `engine.decisions` adds what follows from each type of request."""

from typing import Any

from django.utils import timezone

from accounts.actor import Actor
from accounts.events import record_event
from accounts.models import Role
from approvals.arguments import canonical, check_arguments, stored_json
from approvals.models import ApprovalRequest, RequestStatus, RequestType
from approvals.operations.claims import TIME_TO_COLLECT
from approvals.operations.requests import (
    close_request,
    lock,
    locked_item_of,
    require_pending,
    require_revision,
    revise_request,
)
from approvals.policy import policy_for
from core.errors import Conflict, Invalid
from core.limits import NOTE_CHARACTERS
from core.masking import mask_secrets
from core.text import checked_text
from core.transactions import atomically
from feed.operations.items import mark_unread_for_all, widen_items


@atomically
def approve_request(
    *,
    actor: Actor,
    request: ApprovalRequest,
    revision: int | None = None,
    arguments: Any = None,
    reason: str = "",
) -> ApprovalRequest:
    """Sign it, with other arguments if given."""
    request = _ready_for_decision(actor, request, revision, reason)
    if arguments is not None:
        _edit(actor, request, arguments)
    sign_request(request, actor=actor, note=reason)
    return request


@atomically
def reject_request(
    *, actor: Actor, request: ApprovalRequest, revision: int | None = None, reason: str = ""
) -> ApprovalRequest:
    """One refusal is enough, however many have signed."""
    request = _ready_for_decision(actor, request, revision, reason)
    close_request(request, actor=actor, status=RequestStatus.REJECTED, reason=reason)
    return request


def sign_request(request: ApprovalRequest, *, actor: Actor, note: str, verb: str = "") -> None:
    """Add a signature to a locked, pending request. Once it has enough, it is approved."""
    policy = policy_for(request)
    policy.require_approver(actor)
    earlier = list(request.current_signatures())
    if any(signature.member_id == actor.id for signature in earlier):
        raise Conflict("You have already approved this. It needs someone else's approval too.")
    request.signatures.create(
        revision=request.revision, member=actor.member, name=actor.name, note=note
    )
    if len(earlier) + 1 < policy.people:
        _await_others(actor, request, note)
        return
    is_call = request.type == RequestType.APPROVAL
    close_request(
        request,
        actor=actor,
        status=RequestStatus.APPROVED,
        reason="\n\n".join(filter(None, [*(each.note for each in earlier), note])),
        verb=verb,
        decided_by=" and ".join([*(each.name for each in earlier), actor.name]),
        collect_by=timezone.now() + TIME_TO_COLLECT if is_call else None,
    )


def _ready_for_decision(
    actor: Actor, request: ApprovalRequest, revision: int | None, reason: str
) -> ApprovalRequest:
    checked_text(reason, field="reason", limit=NOTE_CHARACTERS)
    request = lock(request)
    policy_for(request).require_say(actor)
    require_pending(request)
    require_revision(request, revision)
    if request.type == RequestType.CREDENTIAL and mask_secrets(reason) != reason:
        raise Invalid("That looks like a secret. Give leave, never the value.", field="resolution")
    return request


def _edit(actor: Actor, request: ApprovalRequest, arguments: Any) -> None:
    text, before = stored_json(arguments), request.arguments
    if canonical(arguments) == canonical(before):
        return
    if not request.editable:
        raise Invalid(
            "This request can be approved or rejected, but not edited.", field="arguments"
        )
    if isinstance(before, dict) and not isinstance(arguments, dict):
        raise Invalid("Give a JSON object.", field="arguments")
    check_arguments(arguments, request.schema)
    edited = canonical(arguments) != canonical(request.original_arguments)
    voided = " and ".join(request.signed_by)
    revise_request(request, actor=actor, edited=edited, edited_json=text if edited else "")
    record_event(
        actor=actor, subject=request, verb="edited", revision=request.revision, voided=voided
    )


def _await_others(actor: Actor, request: ApprovalRequest, note: str) -> None:
    record_event(actor=actor, subject=request, verb="signed", revision=request.revision, note=note)
    item = locked_item_of(request)
    mark_unread_for_all(item, but=actor.member)
    if actor.member:
        widen_items(item, member=actor.member, role=Role.MANAGER)
