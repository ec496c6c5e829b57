"""What waits for an approval, across the organisation."""

from collections import Counter
from uuid import UUID

from django.db.models import Q, QuerySet

from accounts.actor import Actor
from accounts.permissions import Permission
from approvals.models import RequestType
from core.errors import not_one_of
from feed.audiences import audiences_including
from feed.models import AttentionClass, Item, ItemKind, ItemStatus
from feed.queries.items import read_by, reader_of

MOST_COUNTED = 1_000


def approvals_for(actor: Actor, who: str = "all") -> QuerySet[Item]:
    """`who` is mine, unassigned or all. Anyone may read a task, whoever it is assigned to."""
    member = reader_of(actor)
    whose = {"mine": Q(target_user=member.user_id), "unassigned": Q(target_user=None), "all": Q()}
    if who not in whose:
        raise not_one_of(whose, field="who")
    items = Item.objects.filter(
        whose[who],
        organisation=member.organisation_id,
        status=ItemStatus.OPEN,
        kind=ItemKind.WAITPOINT,
        attention_class=AttentionClass.DECISION,
    )
    if not actor.can(Permission.DECIDE_ANY):
        items = items.filter(
            Q(audience__in=audiences_including(member)) | Q(request__type=RequestType.TASK)
        )
    return read_by(member, items).defer("body", "payload")


def approval_counts(actor: Actor) -> dict[str, int]:
    """By `who`. Empty when so many wait that counting them would slow the page."""
    users = approvals_for(actor).values_list("target_user", flat=True)
    assignees: Counter[UUID | None] = Counter(users[:MOST_COUNTED])
    if assignees.total() == MOST_COUNTED:
        return {}
    mine = assignees[reader_of(actor).user_id]
    return {"mine": mine, "unassigned": assignees[None], "all": assignees.total()}
