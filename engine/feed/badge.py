"""The number on the bell."""

from collections.abc import Sequence
from uuid import UUID

from accounts.actor import Actor
from accounts.models import Member
from attention.queries import feed
from engine.feed.sources import catch_up_with_deadlines


def unread_count(member: Member) -> int:
    """What the list would show, so nothing that has expired, even while no worker is running."""
    catch_up_with_deadlines(Actor.of_member(member))
    return feed.unread_count(member)


def unread_counts(colleagues: Sequence[Member]) -> dict[UUID, int]:
    """The same for several members of one organisation, by their ids."""
    if not colleagues:
        return {}
    catch_up_with_deadlines(Actor.of_member(colleagues[0]))
    return feed.unread_counts(colleagues)
