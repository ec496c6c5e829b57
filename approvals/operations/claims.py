"""After an approval: one caller collects it and says how it went, or the feed hears otherwise."""

from datetime import timedelta

from django.utils import timezone

from accounts.actor import Actor
from accounts.events import record_event
from accounts.permissions import Permission
from approvals.models import ApprovalRequest, RequestStatus, RequestType
from approvals.operations.requests import locked_item_of
from core.errors import Conflict
from core.jobs import DUE_AT_ONCE
from core.limits import NOTE_CHARACTERS
from core.masking import mask_secrets
from core.text import checked_text, storable
from core.transactions import atomically
from core.wakeups import announce
from feed.models import AttentionClass
from feed.operations.deliveries import queue_deliveries
from feed.operations.rows import bring_back, resolve, update

TIME_TO_COLLECT = timedelta(minutes=5)
_UNCOLLECTED = "Approved, not collected: "


@atomically
def claim_request(*, actor: Actor, request: ApprovalRequest, claimant: str) -> ApprovalRequest:
    """One approval allows one execution. Its claimant may ask again; anyone else is refused."""
    actor.require(Permission.RUN)
    checked_text(claimant, field="claimant", limit=255, required=True)
    request = request.locked()
    if request.status != RequestStatus.APPROVED:
        raise Conflict(f"Only an approved request can be claimed. This one is {request.status}.")
    _require_asker(actor, request)
    if request.claimed_at:
        _require_claimant(request, claimant)
        return request
    was_given_up = request.type == RequestType.APPROVAL and request.collect_by is None
    request.change(claimant=claimant, claimed_at=timezone.now(), collect_by=None)
    record_event(actor=actor, subject=request, verb="collected", claimant=claimant)
    for item in locked_item_of(request) if was_given_up else ():
        update([item], title=item.title.removeprefix(_UNCOLLECTED))
        resolve([item], actor=actor, action="collected")
    announce(f"feed:{actor.organisation_id}")
    return request


@atomically
def report_outcome(
    *, actor: Actor, request: ApprovalRequest, ok: bool, detail: str = "", claimant: str = ""
) -> ApprovalRequest:
    """The first report stands. Repeating it is harmless."""
    actor.require(Permission.RUN)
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
    record_event(actor=actor, subject=request, verb="done" if ok else "failed", detail=detail)
    announce(f"feed:{actor.organisation_id}")
    return request


def return_uncollected() -> None:
    """Whoever approved believes that the work is under way. Tell them that it is not."""
    for request in ApprovalRequest.objects.filter(collect_by__lte=timezone.now())[:DUE_AT_ONCE]:
        _return_to_feed(request)


@atomically
def _return_to_feed(request: ApprovalRequest) -> None:
    request = request.locked()
    if request.collect_by is None:
        return
    request.change(collect_by=None)
    record_event(actor=Actor.system(request.brain), subject=request, verb="not collected")
    for item in locked_item_of(request):
        bring_back(
            item,
            title=_UNCOLLECTED + item.title,
            attention_class=AttentionClass.REPAIR,
            actions=[],
            blocking=False,
            deadline=None,
        )
        queue_deliveries(item, assignee=request.assignee)


def _require_asker(actor: Actor, request: ApprovalRequest) -> None:
    if request.parks_run and actor.id != request.run_id:
        raise Conflict("This approval belongs to the run that asked for it.")


def _require_claimant(request: ApprovalRequest, claimant: str) -> None:
    # It does not say by whom: the name is all that another caller would need to pass for them.
    if request.claimant != claimant:
        raise Conflict("This approval is taken: another caller has already claimed it.")
