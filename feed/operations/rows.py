"""The few ways in which an item's row changes, for operations that hold its lock."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from accounts.actor import Actor
from feed.models import Item, ItemStatus, Read
from feed.operations.tallies import changing

UNRESOLVED = {
    "status": ItemStatus.OPEN,
    "resolved_at": None,
    "resolved_by_user_id": None,
    "resolved_by_name": "",
    "resolved_action": "",
}


def locked(items: QuerySet[Item]) -> list[Item]:
    """Always in the same order, so that two writers can't each hold what the other needs."""
    return list(items.select_for_update(no_key=True).defer("body").order_by("pk"))


def update(items: Sequence[Item], **values: Any) -> None:
    values["updated_at"] = timezone.now()
    Item.objects.filter(pk__in=[item.pk for item in items]).update(**values)
    for item in items:
        for name, value in values.items():
            setattr(item, name, value)


def resolve(items: Sequence[Item], *, actor: Actor, action: str) -> None:
    """Close those of the locked items that are open. The others keep who closed them and how."""
    still_open = [item for item in items if item.is_open]
    with changing(still_open):
        update(still_open, **resolved_by(actor, action))


def resolved_by(actor: Actor, action: str) -> dict[str, Any]:
    return {
        "status": ItemStatus.RESOLVED,
        "resolved_at": timezone.now(),
        "resolved_by_user_id": actor.member.user_id if actor.member else None,
        "resolved_by_name": actor.name,
        "resolved_action": action,
    }


def keep_receipt(item: Item, receipt: Mapping[str, Any]) -> None:
    update([item], payload={**item.payload, "receipt": receipt})


def bring_back(item: Item, **changes: Any) -> None:
    """Put a locked item at the top of the feed again, open and unread."""
    with changing([item]):
        Read.objects.filter(item=item).delete()
        for name, value in (changes | UNRESOLVED).items():
            setattr(item, name, value)
        item.raised_at = item.updated_at = timezone.now()
        item.place()
        item.save()
