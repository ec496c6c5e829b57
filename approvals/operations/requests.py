"""How a request changes and ends, short of a decision."""

from typing import Any

from django.db import connection
from django.db.models import DateTimeField, Q, QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.events import record_event
from accounts.permissions import Permission
from approvals.arguments import as_logged
from approvals.models import ApprovalRequest, RequestStatus, RequestType
from approvals.models.requests import NOBODY_CLAIMED
from approvals.operations.items import ask_again, close_item_of, locked_item_of, return_to_feed
from core.errors import Conflict, Forbidden
from core.jobs import DUE_AT_ONCE
from core.sql import fetch
from core.transactions import atomically
from core.wakeups import announce
from feed.operations.items import mark_unread_for_all
from workflows.models import Run
from workflows.operations.runs import wake_runs_waiting_on

NOBODY_ANSWERED = "Nobody answered before the deadline."
_ANY_OVERDUE = "SELECT 1 FROM approvals_approvalrequest WHERE expires_at <= %s LIMIT 1"


def lock(request: ApprovalRequest) -> ApprovalRequest:
    """A parked run first, as stopping that run does, so that the two can't deadlock."""
    if request.parks_run and request.run:
        request.run.locked()
    return request.locked()


def require_pending(request: ApprovalRequest) -> None:
    """Refuse whoever comes second, and tell them who came first."""
    if request.is_overdue or request.status == RequestStatus.EXPIRED:
        cause = NOBODY_CLAIMED if request.is_revocable else request.reason or NOBODY_ANSWERED
        raise Conflict(f"This request has expired. {cause}")
    if not request.is_pending:
        claimed = ", and the agent has claimed it" if request.claimed_at else ""
        reason = f": {request.reason}" if request.reason else "."
        verb = request.status.lower()
        raise Conflict(f"This request was already {verb} by {request.decided_by}{claimed}{reason}")


def require_stoppable(request: ApprovalRequest) -> None:
    """An approval can be taken back until it is claimed."""
    if request.is_overdue or not request.is_revocable:
        require_pending(request)


def require_revision(request: ApprovalRequest, seen: int | None) -> None:
    """A caller who names no revision may have read any, so there must have been only one."""
    if (1 if seen is None else seen) == request.revision:
        return
    subject = f"Task {request.reference}" if request.is_task else "This request"
    given = "and you named no revision" if seen is None else f"not {seen}"
    raise Conflict(
        f"{subject} has changed: it is at revision {request.revision}, {given}. "
        "Read it again before you decide."
    )


def record_request_event(
    request: ApprovalRequest, *, actor: Actor, verb: str, **detail: Any
) -> None:
    """With what was asked at that moment, so that each row of the log can be read by itself."""
    asked = {"key": request.key, "tool": request.tool, "credential": request.credential}
    if request.is_task:
        asked = {
            "title": request.title,
            "workflow": request.tool,
            "instructions": request.task.action,
        }
    if request.arguments is not None:
        asked["arguments"] = as_logged(request.arguments)
    detail = {"revision": request.revision} | asked | detail
    record_event(actor=actor, subject=request, verb=verb, **detail)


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
    """End a locked request, close its item and wake whoever waits.

    The event log says `verb` and the item `action`, where the status is not the word for it.
    """
    ended = {"decided_at": timezone.now(), "expires_at": None, "collect_by": None}
    request.change(status=status, reason=reason, **{"decided_by": actor.name} | ended | values)
    verb = verb or status.lower()
    words = {"note" if status == RequestStatus.APPROVED else "reason": reason}
    record_request_event(request, actor=actor, verb=verb, **words)
    close_item_of(request, actor=actor, action=action or verb.replace(" ", "_"))
    if request.parks_run:
        wake_runs_waiting_on(request.id)
    if not request.is_task:
        announce(f"request:{request.id}")


def reopen_request(request: ApprovalRequest, *, actor: Actor, because: str) -> None:
    """Take back a locked approval that nobody has claimed, and ask for it again."""
    request.change(
        status=RequestStatus.PENDING,
        reason="",
        decided_by="",
        decided_at=None,
        collect_by=None,
        expires_at=request.deadline,
    )
    record_request_event(request, actor=actor, verb="reopened", because=because)
    ask_again(request)


def expire_if_overdue(request: ApprovalRequest) -> ApprovalRequest:
    """Whoever first sees that the deadline has passed records it, so no worker is needed."""
    return _expire(request) if request.is_overdue else request


def expire_overdue(requests: QuerySet[ApprovalRequest]) -> None:
    for request in requests.filter(expires_at__lte=timezone.now()).order_by("expires_at")[
        :DUE_AT_ONCE
    ]:
        _expire(request)


@atomically
def withdraw_request(*, actor: Actor, request: ApprovalRequest) -> ApprovalRequest:
    """The agent no longer needs an answer. Withdrawing twice is harmless."""
    actor.require(Permission.ASK)
    # Withdrawing what somebody else asked would be rejecting it without a person.
    if request.parks_run or request.type == RequestType.PROPOSAL:
        raise Forbidden("One of the brain's own runs asked this, so only a person may end it.")
    request = lock(request)
    if request.status != RequestStatus.WITHDRAWN:
        require_stoppable(request)
        close_request(request, actor=actor, status=RequestStatus.WITHDRAWN)
    return request


@atomically
def withdraw_requests_of(*, actor: Actor, run: Run) -> None:
    """The run has ended. What it proposed outlives it, unless it was cancelled."""
    ended = Q(run=run) if run.cancelled else Q(run=run, parks_run=True)
    unused = Q(status=RequestStatus.PENDING) | Q(expires_at__isnull=False)
    requests = ApprovalRequest.objects.filter(ended, unused)
    for request in requests.select_for_update(no_key=True).order_by("id"):
        close_request(request, actor=actor, status=RequestStatus.WITHDRAWN, reason="Its run ended.")


def catch_up_with_deadlines(actor: Actor) -> None:
    """So that the feed offers nothing that has expired, even while no worker is running."""
    # Asked of every organisation first, which is cheap enough to do before each count of the feed.
    if fetch(_ANY_OVERDUE, [DateTimeField().get_db_prep_value(timezone.now(), connection)]):
        expire_overdue(ApprovalRequest.objects.visible_to(actor))


@atomically
def _expire(request: ApprovalRequest) -> ApprovalRequest:
    request = lock(request)
    if not request.is_overdue:
        return request
    # Whoever has put "not collected" away already knows that nothing was done.
    is_news = request.collect_by or any(item.is_open for item in locked_item_of(request))
    headline, reason = "Expired unanswered", NOBODY_ANSWERED
    kept: dict[str, Any] = {}
    if not request.is_pending:  # Who approved it, and what they said, stay on record.
        headline, reason = (
            "Approved, but it lapsed",
            f"{NOBODY_CLAIMED}\n\n{request.reason}".strip(),
        )
        kept = {"decided_by": request.decided_by, "decided_at": request.decided_at}
    system = Actor.system(request.brain)
    close_request(request, actor=system, status=RequestStatus.EXPIRED, reason=reason, **kept)
    if is_news:
        return_to_feed(request, headline)
    return request
