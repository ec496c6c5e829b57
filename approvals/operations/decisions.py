"""Approving and rejecting. `engine.decisions` adds what follows from each type of request."""

from collections.abc import Callable
from typing import Any

from django.db.models import Q

from accounts.actor import Actor
from accounts.models import Member, Role
from approvals.arguments import as_logged, canonical, stored_json
from approvals.edits import checked_edit, require_as_typed
from approvals.models import ApprovalRequest, RequestStatus, RequestType, Signature
from approvals.operations.claims import awaiting_claim
from approvals.operations.items import locked_item_of
from approvals.operations.requests import (
    close_request,
    lock,
    record_request_event,
    reopen_request,
    require_pending,
    require_revision,
    require_stoppable,
    revise_request,
)
from approvals.policy import Policy, policy_for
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
        _edit(actor, request, arguments, approving=True)
    sign_request(request, actor=actor, note=reason)
    return request


@atomically
def edit_request(
    *, actor: Actor, request: ApprovalRequest, revision: int | None, arguments: Any
) -> ApprovalRequest:
    """Change its arguments, and leave it waiting."""
    request = _ready_for_decision(actor, request, revision, "")
    _edit(actor, request, arguments, approving=False)
    return request


@atomically
def reject_request(
    *, actor: Actor, request: ApprovalRequest, revision: int | None = None, reason: str = ""
) -> ApprovalRequest:
    """One refusal is enough, however many have signed, until the agent has claimed it."""
    request = _ready_for_decision(actor, request, revision, reason, require_stoppable)
    close_request(request, actor=actor, status=RequestStatus.REJECTED, reason=reason)
    return request


def sign_request(request: ApprovalRequest, *, actor: Actor, note: str, verb: str = "") -> None:
    """Add a signature to a locked, pending request. Once it has enough, it is approved."""
    policy = policy_for(request)
    policy.require_approver(_with_signers_locked(actor, request))
    signatures = policy.signatures()
    if not any(signature.member_id == actor.id for signature in signatures):
        signature = Signature(
            request=request,
            revision=request.revision,
            member=actor.member,
            name=actor.name,
            note=note,
        )
        signatures.append(signature.insert())
    elif len(signatures) < policy.people:
        raise Conflict("You have already approved this. It needs someone else's approval too.")
    if len(signatures) < policy.people:
        _await_others(actor, policy, note)
        return
    # What is kept is what the approval rests on. The event log has the rest.
    request.signatures.exclude(id__in=[each.id for each in signatures]).delete()
    close_request(
        request,
        actor=actor,
        status=RequestStatus.APPROVED,
        reason="\n\n".join(each.note for each in signatures if each.note),
        verb=verb,
        decided_by=" and ".join(each.name for each in signatures),
        **awaiting_claim(request),
    )


@atomically
def void_signatures_of(*, actor: Actor, member: Member, because: str) -> None:
    """Whatever they approved that has not been claimed waits for someone else."""
    unclaimed = ApprovalRequest.objects.filter(
        status=RequestStatus.APPROVED, expires_at__isnull=False, signatures__member=member
    )
    for request in map(lock, unclaimed.order_by("id")):
        if request.is_revocable and not all(
            map(policy_for(request).counts, request.signatures.all())
        ):
            reopen_request(request, actor=actor, because=because)
    if not member.is_active:  # Or they would count again if the member came back.
        waiting = ApprovalRequest.objects.filter(
            brain__organisation=member.organisation_id, status=RequestStatus.PENDING
        )
        Signature.objects.filter(member=member, request__in=waiting).delete()


def _ready_for_decision(
    actor: Actor,
    request: ApprovalRequest,
    revision: int | None,
    reason: str,
    require_open: Callable[[ApprovalRequest], None] = require_pending,
) -> ApprovalRequest:
    checked_text(reason, field="reason", limit=NOTE_CHARACTERS)
    request = lock(request)
    policy_for(request).require_say(actor)
    require_open(request)
    require_revision(request, revision)
    if request.type == RequestType.CREDENTIAL and mask_secrets(reason) != reason:
        raise Invalid("That looks like a secret. Give leave, never the value.", field="resolution")
    return request


def _edit(actor: Actor, request: ApprovalRequest, typed: Any, *, approving: bool) -> None:
    stored_json(typed)  # Whatever is too large or too deep is refused before it is read.
    before = request.arguments
    if canonical(typed) == canonical(before):
        return
    arguments = checked_edit(request, typed)
    if approving:
        require_as_typed(typed, arguments)
    if canonical(arguments) == canonical(before):
        return
    text = stored_json(arguments)
    edited = canonical(arguments) != canonical(request.original_arguments)
    voided = " and ".join(policy_for(request).signed_by())
    revise_request(request, actor=actor, edited=edited, edited_json=text if edited else "")
    record_request_event(request, actor=actor, verb="edited", was=as_logged(before), voided=voided)


def _with_signers_locked(actor: Actor, request: ApprovalRequest) -> Actor:
    """The actor as they are now. Nobody who signs can lose the right to until this commits."""
    if actor.member is None:
        return actor
    signers = Q(id=actor.member.id) | Q(id__in=request.current_signatures().values("member"))
    members = Member.objects.filter(signers).select_related("user").order_by("id")
    locked = members.select_for_update(no_key=True, of=["self"])
    return Actor.of_member(next(each for each in list(locked) if each.id == actor.id))


def _await_others(actor: Actor, policy: Policy, note: str) -> None:
    record_request_event(policy.request, actor=actor, verb="signed", note=note)
    item = locked_item_of(policy.request)
    mark_unread_for_all(item, but=actor.member)
    if actor.member:
        widen_items(item, member=actor.member, role=Role.highest([policy.role, Role.MANAGER]))
