"""Handing a request to a member."""

from accounts.actor import Actor
from accounts.events import record_event
from accounts.models import Member
from accounts.permissions import Permission
from accounts.queries import active_member
from approvals.models import ApprovalRequest, RequestStatus
from approvals.operations.requests import lock, locked_item_of, require_pending
from core.transactions import atomically
from feed.operations.items import readdress_items


@atomically
def assign_request(*, actor: Actor, request: ApprovalRequest, email: str | None) -> ApprovalRequest:
    """No email opens it to everyone again."""
    assignee = assignee_named(actor, email)
    request = lock(request)
    require_pending(request)
    hand_over(request, actor=actor, assignee=assignee)
    return request


def release_requests_of(*, actor: Actor, member: Member) -> None:
    """Return what a departing member had yet to decide to the queue."""
    theirs = ApprovalRequest.objects.filter(assignee=member, status=RequestStatus.PENDING)
    for request in theirs.select_for_update(no_key=True).order_by("id"):
        hand_over(request, actor=actor, assignee=None)


def assignee_named(actor: Actor, email: str | None, *, field: str = "email") -> Member | None:
    actor.require(Permission.ASSIGN)
    return active_member(actor.organisation_id, email, field=field) if email else None


def hand_over(request: ApprovalRequest, *, actor: Actor, assignee: Member | None) -> None:
    """The caller has checked the actor and locked the request."""
    request.change(assignee=assignee)
    verb = "assigned" if assignee else "unassigned"
    record_event(actor=actor, subject=request, verb=verb, to=assignee and assignee.email)
    readdress_items(locked_item_of(request), member=assignee)
