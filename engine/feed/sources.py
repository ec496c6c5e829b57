"""The task or waitpoint behind a decision in the feed."""

from collections.abc import Collection
from uuid import UUID

from accounts.actor import Actor
from approvals.models import Waitpoint, WaitpointStatus
from approvals.operations.requests import any_is_overdue, as_it_stands, expire_overdue
from approvals.queries.requests import find_waitpoint
from core.references import is_uuid
from feed.models import Item
from feed.queries.items import valid_ids
from inbox.models import WAITING_STATUSES, Task
from inbox.queries import find_task


def find_source(actor: Actor, source_id: str) -> Task | Waitpoint:
    """Call it outside the transaction that decides, which a refusal would undo with the expiry."""
    if is_uuid(source_id):
        return as_it_stands(find_waitpoint(actor, source_id))
    return find_task(actor, source_id)


def catch_up_with_deadlines(actor: Actor) -> None:
    """So that the feed offers nothing that has expired, even while no worker is running."""
    if any_is_overdue():
        expire_overdue(Waitpoint.objects.visible_to(actor))


def orphans_among(items: Collection[Item]) -> set[UUID]:
    """The decisions whose source is gone or waits no more. They may be dismissed like any news."""
    sources = {item.id: item.source_id for item in items if item.is_decision}
    tasks = Task.objects.filter(reference__in=sources.values(), status__in=WAITING_STATUSES)
    waitpoints = Waitpoint.objects.filter(
        id__in=valid_ids(sources.values()), status=WaitpointStatus.PENDING
    )
    live = {
        *tasks.values_list("reference", flat=True),
        *map(str, waitpoints.values_list("id", flat=True)),
    }
    return {item_id for item_id, source_id in sources.items() if source_id not in live}
