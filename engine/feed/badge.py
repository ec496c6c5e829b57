"""The number on the bell."""

from collections.abc import Sequence
from uuid import UUID

from accounts.actor import Actor
from accounts.models import Member
from approvals.operations.requests import catch_up_with_deadlines
from feed.queries import items


def unread_count(member: Member) -> int:
    """What the list would show, so nothing that has expired, even while no worker is running."""
    catch_up_with_deadlines(Actor.of_member(member))
    return items.unread_count(member)


def unread_counts(colleagues: Sequence[Member]) -> dict[UUID, int]:
    """The same for several members of one organisation, by their ids."""
    if not colleagues:
        return {}
    catch_up_with_deadlines(Actor.of_member(colleagues[0]))
    return items.unread_counts(colleagues)
