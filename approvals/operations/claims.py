"""After an approval: one caller collects it and says how it went, or the feed hears otherwise."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from accounts.actor import Actor
from accounts.permissions import Permission
from approvals.models import ApprovalRequest, RequestStatus, RequestType
from approvals.operations.items import close_item_of, return_to_feed
from approvals.operations.requests import record_request_event, require_revision
from core.errors import Conflict
from core.jobs import DUE_AT_ONCE
from core.limits import NOTE_CHARACTERS
from core.masking import mask_secrets
from core.text import checked_text, storable
from core.transactions import atomically
from core.wakeups import announce

TIME_TO_COLLECT = timedelta(minutes=5)
# An approval given just before the deadline can still be claimed for this long.
TIME_TO_CLAIM = timedelta(seconds=30)


def awaiting_claim(request: ApprovalRequest) -> dict[str, Any]:
    """The fields of a request that is approved now."""
    if not request.is_claimable:
        return {}
    now = timezone.now()
    return {
        "expires_at": max(request.deadline or now, now + TIME_TO_CLAIM),
        "collect_by": now + TIME_TO_COLLECT if request.type == RequestType.APPROVAL else None,
    }


@atomically
def claim_request(
    *, actor: Actor, request: ApprovalRequest, claimant: str, revision: int | None = None
) -> ApprovalRequest:
    """One approval allows one execution. Its claimant may ask again; anyone else is refused."""
    actor.require(Permission.ASK)
    checked_text(claimant, field="claimant", limit=255, required=True)
    request = request.locked()
    status = RequestStatus.EXPIRED if request.is_overdue else request.status
    if status != RequestStatus.APPROVED:
        raise Conflict(f"Only an approved request can be claimed. This one is {status}.")
    _require_asker(actor, request)
    if revision is not None:
        require_revision(request, revision)
    if request.claimed_at:
        _require_claimant(request, claimant)
        return request
    if request.type == RequestType.APPROVAL and request.collect_by is None:
        close_item_of(request, actor=actor, action="collected")
    request.change(claimant=claimant, claimed_at=timezone.now(), collect_by=None, expires_at=None)
    record_request_event(request, actor=actor, verb="collected", claimant=claimant)
    announce(f"feed:{actor.organisation_id}")
    return request


@atomically
def report_outcome(
    *, actor: Actor, request: ApprovalRequest, ok: bool, detail: str = "", claimant: str = ""
) -> ApprovalRequest:
    """The first report stands. Repeating it is harmless."""
    actor.require(Permission.ASK)
    # The action has happened, so its report is never refused for its wording.
    detail = mask_secrets(storable(detail))
    if len(detail) > NOTE_CHARACTERS:
        detail = f"{detail[:NOTE_CHARACTERS]}… (cut from {len(detail):,} characters)"
    request = request.locked()
    _require_asker(actor, request)
    if not request.claimed_at:
        raise Conflict("Claim this request before you act on it and report the outcome.")
    if claimant:
        _require_claimant(request, claimant)
    if request.outcome_at:
        if (request.outcome_ok, request.outcome_detail) != (ok, detail):
            raise Conflict("A different outcome has already been reported.")
        return request
    request.change(outcome_ok=ok, outcome_detail=detail, outcome_at=timezone.now())
    record_request_event(request, actor=actor, verb="done" if ok else "failed", detail=detail)
    if not ok:
        return_to_feed(request, "Approved, but it failed")
    announce(f"feed:{actor.organisation_id}")
    return request


def return_uncollected() -> None:
    """Whoever approved believes that the work is under way. Tell them that it is not."""
    for request in ApprovalRequest.objects.filter(collect_by__lte=timezone.now())[:DUE_AT_ONCE]:
        _report_uncollected(request)


@atomically
def _report_uncollected(request: ApprovalRequest) -> None:
    request = request.locked()
    if request.collect_by is not None:
        request.change(collect_by=None)
        record_request_event(request, actor=Actor.system(request.brain), verb="not collected")
        return_to_feed(request, "Approved, not collected")


def _require_asker(actor: Actor, request: ApprovalRequest) -> None:
    if request.parks_run and actor.id != request.run_id:
        raise Conflict("This approval belongs to the run that asked for it.")


def _require_claimant(request: ApprovalRequest, claimant: str) -> None:
    # It does not say by whom: the name is all that another caller would need to pass for them.
    if request.claimant != claimant:
        raise Conflict("This approval is taken: another caller has already claimed it.")
