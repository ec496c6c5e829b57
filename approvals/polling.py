"""Waiting for a decision, holding neither a thread nor a connection."""

from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from accounts.actor import Actor
from accounts.authentication import require_unrevoked
from approvals.models import ApprovalRequest
from approvals.operations.leases import LEASE, renew_lease
from approvals.operations.requests import expire_if_overdue
from approvals.queries.requests import find_waitpoint
from core.threads import in_database
from core.wakeups import listening


def read_waitpoint(actor: Actor, request_id: UUID | str) -> ApprovalRequest:
    return expire_if_overdue(find_waitpoint(actor, request_id))


async def wait_for_decision(actor: Actor, request_id: UUID, seconds: float) -> ApprovalRequest:
    """The request as soon as it has ended, or as it stands when the time is up."""
    give_up_at = timezone.now() + timedelta(seconds=seconds)
    # Listening comes before reading, so no decision can fall between the two.
    with listening(f"request:{request_id}") as heard:
        while True:
            request = await in_database(_read_again, actor, request_id)
            now = timezone.now()
            if not request.is_pending or now >= give_up_at:
                return request
            look_again_at = min(give_up_at, request.expires_at or give_up_at)
            await heard.next((look_again_at - now).total_seconds())


async def wait_on_lease(actor: Actor, request_id: UUID, seconds: float) -> ApprovalRequest:
    """`wait_for_decision`, for a request that lasts only while somebody waits."""
    give_up_at = timezone.now() + timedelta(seconds=seconds)
    while True:
        renew_in = min(LEASE / 3, give_up_at - timezone.now())
        request = await wait_for_decision(actor, request_id, renew_in.total_seconds())
        if not request.is_pending or timezone.now() >= give_up_at:
            return request
        await in_database(renew_lease, request)


def _read_again(actor: Actor, request_id: UUID) -> ApprovalRequest:
    request = read_waitpoint(actor, request_id)
    if not request.is_pending:
        require_unrevoked(actor)
    return request
