"""Waiting for a decision, holding neither a thread nor a connection."""

from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from accounts.actor import Actor
from accounts.authentication import require_unrevoked
from approvals.models import Waitpoint
from approvals.operations.requests import as_it_stands
from approvals.queries.requests import find_waitpoint
from core.threads import in_database
from core.wakeups import listening


def read_waitpoint(actor: Actor, waitpoint_id: UUID | str) -> Waitpoint:
    return as_it_stands(find_waitpoint(actor, waitpoint_id))


async def wait_for_decision(actor: Actor, waitpoint_id: UUID, seconds: float) -> Waitpoint:
    """The waitpoint as soon as it is settled, or as it stands when the time is up."""
    give_up_at = timezone.now() + timedelta(seconds=seconds)
    # Listening comes before reading, so no decision can fall between the two.
    with listening(f"waitpoint:{waitpoint_id}") as heard:
        while True:
            waitpoint = await in_database(_read_again, actor, waitpoint_id)
            now = timezone.now()
            if not waitpoint.is_pending or now >= give_up_at:
                return waitpoint
            look_again_at = min(give_up_at, waitpoint.deadline or give_up_at)
            await heard.next((look_again_at - now).total_seconds())


def _read_again(actor: Actor, waitpoint_id: UUID) -> Waitpoint:
    waitpoint = read_waitpoint(actor, waitpoint_id)
    if not waitpoint.is_pending:
        require_unrevoked(actor)
    return waitpoint
