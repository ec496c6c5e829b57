"""A run that asks again for a call that was rejected gets the same answer, and troubles nobody."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from accounts.actor import Actor
from approvals.models import ApprovalRequest, RequestStatus
from approvals.operations.items import locked_item_of
from approvals.operations.requests import record_request_event
from feed.operations.rows import update
from feed.operations.tallies import changing

# After this a person is asked afresh, since a long conversation may have changed the facts.
REJECTION_STANDS = timedelta(hours=1)


def earlier_answer(actor: Actor, call_digest: str) -> dict[str, Any]:
    """The fields that make a new request a rejected repeat, or none."""
    rejections = ApprovalRequest.objects.filter(
        brain=actor.own_brain,
        call_digest=call_digest,
        status=RequestStatus.REJECTED,
        repeat_of=None,
        decided_at__gt=timezone.now() - REJECTION_STANDS,
    )
    if not call_digest or not (earlier := rejections.last()):
        return {}
    answer = ("status", "reason", "decided_by", "decided_at", "expires_at")
    return {"repeat_of": earlier} | {name: getattr(earlier, name) for name in answer}


def count_repeat(actor: Actor, rejected: ApprovalRequest) -> None:
    record_request_event(rejected, actor=actor, verb="asked again")
    for item in locked_item_of(rejected):
        with changing([item]):
            update([item], count=item.count + 1)
