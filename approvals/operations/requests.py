"""How a waitpoint ends, and what happens to it short of a decision."""

from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.events import record_event
from accounts.permissions import Permission
from accounts.queries import active_member
from approvals.models import Waitpoint, WaitpointStatus, WaitpointType
from core.errors import Conflict, Forbidden
from core.jobs import DUE_AT_ONCE
from core.transactions import atomically
from core.wakeups import announce
from feed.operations.items import close_items, readdress_items
from workflows.models import Run
from workflows.operations.runs import wake_runs_waiting_on

NOBODY_ANSWERED = "Nobody answered before the deadline."


def lock(waitpoint: Waitpoint) -> Waitpoint:
    """A parked run first, as stopping that run does, so that the two can't deadlock."""
    if waitpoint.parks_run and waitpoint.run:
        waitpoint.run.locked()
    return waitpoint.locked()


def require_pending(waitpoint: Waitpoint) -> None:
    """Refuse whoever comes second, and tell them who came first."""
    if waitpoint.is_overdue or waitpoint.status == WaitpointStatus.EXPIRED:
        raise Conflict(f"This request has expired. {NOBODY_ANSWERED}")
    if not waitpoint.is_pending:
        reason = f": {waitpoint.reason}" if waitpoint.reason else "."
        verb = waitpoint.status.lower()
        raise Conflict(f"This request was already {verb} by {waitpoint.decided_by}{reason}")


def settle(
    waitpoint: Waitpoint,
    *,
    actor: Actor,
    status: WaitpointStatus,
    reason: str,
    action: str = "",
    **values: Any,
) -> None:
    """End a locked, pending waitpoint, close its item and wake whoever waits."""
    values = {"decided_by": actor.name} | values
    waitpoint.change(status=status, reason=reason, decided_at=timezone.now(), **values)
    verb = status.lower()
    record_event(
        actor=actor, subject=waitpoint, verb=verb, reason=reason, revision=waitpoint.revision
    )
    close_items(
        actor=actor,
        brain_id=waitpoint.brain_id,
        source_id=waitpoint.source_id,
        action=action or verb,
    )
    if waitpoint.parks_run:
        wake_runs_waiting_on(waitpoint.id)
    announce(f"waitpoint:{waitpoint.id}")


def as_it_stands(waitpoint: Waitpoint) -> Waitpoint:
    """Whoever first sees that the deadline has passed records it, so no worker is needed."""
    return _expire(waitpoint) if waitpoint.is_overdue else waitpoint


def expire_overdue(waitpoints: QuerySet[Waitpoint]) -> None:
    for waitpoint in _overdue(waitpoints, timezone.now())[:DUE_AT_ONCE]:
        _expire(waitpoint)


def any_is_overdue() -> bool:
    """In any organisation. Cheap enough to ask before every count of the feed."""
    return _overdue(Waitpoint.objects.all(), timezone.now()).exists()


def _overdue(waitpoints: QuerySet[Waitpoint], now: datetime) -> QuerySet[Waitpoint]:
    overdue = waitpoints.filter(status=WaitpointStatus.PENDING, deadline__lte=now)
    return overdue.order_by("deadline")


@atomically
def _expire(waitpoint: Waitpoint) -> Waitpoint:
    waitpoint = lock(waitpoint)
    if waitpoint.is_overdue:
        system = Actor.system(waitpoint.brain)
        settle(waitpoint, actor=system, status=WaitpointStatus.EXPIRED, reason=NOBODY_ANSWERED)
    return waitpoint


@atomically
def withdraw_waitpoint(*, actor: Actor, waitpoint: Waitpoint) -> Waitpoint:
    """The agent no longer needs an answer. Withdrawing twice is harmless."""
    actor.require(Permission.RUN)
    # Withdrawing what somebody else asked would be rejecting it without a person.
    if waitpoint.parks_run or waitpoint.type == WaitpointType.PROPOSAL:
        raise Forbidden("One of the brain's own runs asked this, so only a person may end it.")
    waitpoint = lock(waitpoint)
    if waitpoint.status != WaitpointStatus.WITHDRAWN:
        require_pending(waitpoint)
        settle(waitpoint, actor=actor, status=WaitpointStatus.WITHDRAWN, reason="")
    return waitpoint


@atomically
def withdraw_waitpoints_of(*, actor: Actor, run: Run) -> None:
    """The run has ended. What it proposed outlives it, unless it was cancelled."""
    ended = Q(run=run) if run.cancelled else Q(run=run, parks_run=True)
    pending = Waitpoint.objects.filter(ended, status=WaitpointStatus.PENDING)
    for waitpoint in pending.select_for_update(no_key=True).order_by("id"):
        settle(waitpoint, actor=actor, status=WaitpointStatus.WITHDRAWN, reason="Its run ended.")


@atomically
def assign_waitpoint(*, actor: Actor, waitpoint: Waitpoint, email: str | None) -> Waitpoint:
    """No email opens it to everyone again."""
    actor.require(Permission.ASSIGN)
    assignee = active_member(actor.organisation_id, email) if email else None
    waitpoint = lock(waitpoint)
    require_pending(waitpoint)
    waitpoint.change(assignee=assignee)
    record_event(actor=actor, subject=waitpoint, verb="assigned", to=assignee and assignee.email)
    readdress_items(brain=waitpoint.brain, source_id=waitpoint.source_id, member=assignee)
    return waitpoint
