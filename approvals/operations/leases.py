"""A request that is of use only to a caller who is still waiting, and so must not outlive them."""

from datetime import timedelta

from django.utils import timezone

from accounts.actor import Actor
from approvals.models import ApprovalRequest
from approvals.operations.asking import NewRequest, request_decision
from approvals.operations.claims import report_outcome
from approvals.operations.requests import lock, withdraw_request
from core.transactions import atomically

# A process that is killed withdraws nothing, so its requests expire after this long.
LEASE = timedelta(seconds=30)


@atomically
def request_on_lease(*, actor: Actor, new: NewRequest) -> ApprovalRequest:
    request, _ = request_decision(actor=actor, new=new)
    renew_lease(request)
    return request


@atomically
def renew_lease(request: ApprovalRequest) -> None:
    request = lock(request)
    if request.is_pending and not request.is_overdue:
        until = timezone.now() + LEASE
        request.change(deadline=until, expires_at=until)


@atomically
def abandon_request(*, actor: Actor, key: str, claimant: str) -> None:
    """Its caller has gone without an answer."""
    for request in map(lock, ApprovalRequest.objects.filter(brain=actor.own_brain, key=key)):
        if request.claimant == claimant:
            detail = "The caller left just as it was approved, and was not told."
            report_outcome(actor=actor, request=request, ok=False, detail=detail)
        elif (request.is_pending or request.is_revocable) and not request.is_overdue:
            withdraw_request(actor=actor, request=request)
