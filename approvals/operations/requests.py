"""How a request changes and ends, short of a decision."""

from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.events import record_event
from accounts.permissions import Permission
from approvals.models import ApprovalRequest, RequestStatus, RequestType
from core.errors import Conflict, Forbidden
from core.jobs import DUE_AT_ONCE
from core.transactions import atomically
from core.wakeups import announce
from feed.models import Item
from feed.operations.items import mark_unread_for_all
from feed.operations.rows import locked, resolve
from workflows.models import Run
from workflows.operations.runs import wake_runs_waiting_on

NOBODY_ANSWERED = "Nobody answered before the deadline."


def lock(request: ApprovalRequest) -> ApprovalRequest:
    """A parked run first, as stopping that run does, so that the two can't deadlock."""
    if request.parks_run and request.run:
        request.run.locked()
    return request.locked()


def require_pending(request: ApprovalRequest) -> None:
    """Refuse whoever comes second, and tell them who came first."""
    if request.is_overdue or request.status == RequestStatus.EXPIRED:
        raise Conflict(f"This request has expired. {NOBODY_ANSWERED}")
    if not request.is_pending:
        reason = f": {request.reason}" if request.reason else "."
        verb = request.status.lower()
        raise Conflict(f"This request was already {verb} by {request.decided_by}{reason}")


def require_revision(request: ApprovalRequest, seen: int | None) -> None:
    if seen not in (None, request.revision):
        subject = f"Task {request.reference}" if request.is_task else "This request"
        raise Conflict(
            f"{subject} has changed: it is at revision {request.revision}, not {seen}. "
            "Read it again before you decide."
        )


def locked_item_of(request: ApprovalRequest) -> list[Item]:
    """Its item, if it has one. Lock the request first."""
    return locked(Item.objects.filter(pk=request.item_id)) if request.item_id else []


def revise_request(request: ApprovalRequest, *, actor: Actor, **values: Any) -> None:
    """What a locked request would run has changed, so its signatures and readings count no more."""
    authors = sorted({*request.authors, *actor.cause.trees})
    request.change(revision=request.revision + 1, authors=authors, **values)
    mark_unread_for_all(locked_item_of(request))


def close_request(
    request: ApprovalRequest,
    *,
    actor: Actor,
    status: RequestStatus,
    reason: str = "",
    verb: str = "",
    action: str = "",
    **values: Any,
) -> None:
    """End a locked, pending request, close its item and wake whoever waits.

    The event log says `verb` and the item `action`, where the status is not the word for it.
    """
    decided = {"decided_by": actor.name, "decided_at": timezone.now()}
    request.change(status=status, reason=reason, **decided | values)
    verb = verb or status.lower()
    words = {"note" if status == RequestStatus.APPROVED else "reason": reason}
    record_event(actor=actor, subject=request, verb=verb, revision=request.revision, **words)
    resolve(locked_item_of(request), actor=actor, action=action or verb.replace(" ", "_"))
    if request.parks_run:
        wake_runs_waiting_on(request.id)
    if not request.is_task:
        announce(f"request:{request.id}")


def expire_if_overdue(request: ApprovalRequest) -> ApprovalRequest:
    """Whoever first sees that the deadline has passed records it, so no worker is needed."""
    return _expire(request) if request.is_overdue else request


def expire_overdue(requests: QuerySet[ApprovalRequest]) -> None:
    for request in _overdue(requests, timezone.now())[:DUE_AT_ONCE]:
        _expire(request)


def _overdue(requests: QuerySet[ApprovalRequest], now: datetime) -> QuerySet[ApprovalRequest]:
    overdue = requests.filter(status=RequestStatus.PENDING, deadline__lte=now)
    return overdue.order_by("deadline")


@atomically
def _expire(request: ApprovalRequest) -> ApprovalRequest:
    request = lock(request)
    if request.is_overdue:
        system = Actor.system(request.brain)
        close_request(request, actor=system, status=RequestStatus.EXPIRED, reason=NOBODY_ANSWERED)
    return request


@atomically
def withdraw_request(*, actor: Actor, request: ApprovalRequest) -> ApprovalRequest:
    """The agent no longer needs an answer. Withdrawing twice is harmless."""
    actor.require(Permission.RUN)
    # Withdrawing what somebody else asked would be rejecting it without a person.
    if request.parks_run or request.type == RequestType.PROPOSAL:
        raise Forbidden("One of the brain's own runs asked this, so only a person may end it.")
    request = lock(request)
    if request.status != RequestStatus.WITHDRAWN:
        require_pending(request)
        close_request(request, actor=actor, status=RequestStatus.WITHDRAWN)
    return request


@atomically
def withdraw_requests_of(*, actor: Actor, run: Run) -> None:
    """The run has ended. What it proposed outlives it, unless it was cancelled."""
    ended = Q(run=run) if run.cancelled else Q(run=run, parks_run=True)
    pending = ApprovalRequest.objects.filter(ended, status=RequestStatus.PENDING)
    for request in pending.select_for_update(no_key=True).order_by("id"):
        close_request(request, actor=actor, status=RequestStatus.WITHDRAWN, reason="Its run ended.")


def catch_up_with_deadlines(actor: Actor) -> None:
    """So that the feed offers nothing that has expired, even while no worker is running."""
    # Asked of every organisation first, which is cheap enough to do before each count of the feed.
    if _overdue(ApprovalRequest.objects.all(), timezone.now()).exists():
        expire_overdue(ApprovalRequest.objects.visible_to(actor))
