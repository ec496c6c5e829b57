"""Handing a request to a member."""

from django.db.models import Q

from accounts.actor import Actor
from accounts.models import Member
from accounts.permissions import Permission
from accounts.queries import active_member
from approvals.models import ApprovalRequest, RequestStatus
from approvals.operations.items import pass_to_managers, readdress_item_of
from approvals.operations.requests import lock, record_request_event, require_pending
from approvals.policy import policy_for
from core.errors import Invalid
from core.transactions import atomically
from feed.models import ItemStatus


@atomically
def assign_request(*, actor: Actor, request: ApprovalRequest, email: str | None) -> ApprovalRequest:
    """No email opens it to everyone again."""
    assignee = assignee_named(actor, email)
    request = lock(request)
    require_pending(request)
    hand_over(request, actor=actor, assignee=assignee)
    return request


def release_requests_of(*, actor: Actor, member: Member) -> None:
    """What a departing member had yet to deal with goes to the managers. The rest stays private."""
    unfinished = Q(status=RequestStatus.PENDING) | Q(item__status=ItemStatus.OPEN)
    theirs = ApprovalRequest.objects.filter(unfinished, assignee=member)
    for request in theirs.select_for_update(no_key=True, of=["self"]).order_by("id"):
        if request.is_pending:
            hand_over(request, actor=actor, assignee=None)
        if not request.is_task:  # Anyone may read a task.
            pass_to_managers(request)


def assignee_named(actor: Actor, email: str | None, *, field: str = "email") -> Member | None:
    actor.require(Permission.ASSIGN)
    return active_member(actor.organisation_id, email, field=field) if email else None


def hand_over(request: ApprovalRequest, *, actor: Actor, assignee: Member | None) -> None:
    """The caller has checked the actor and locked the request."""
    if assignee and not (policy := policy_for(request)).admits(assignee):
        message = f"{assignee.email} could not decide this: it needs the {policy.role} role."
        raise Invalid(message, field="email")
    request.change(assignee=assignee)
    verb = "assigned" if assignee else "unassigned"
    record_request_event(request, actor=actor, verb=verb, to=assignee and assignee.email)
    readdress_item_of(request)
