from typing import Any

from accounts.actor import Actor
from accounts.models import Member
from accounts.operations.members import end_membership, update_member
from approvals.operations.assigning import release_requests_of
from approvals.operations.decisions import void_signatures_of
from core.transactions import atomically
from inbox.operations.tasks import release_tasks_of


@atomically
def deactivate_member(*, actor: Actor, member: Member) -> Member:
    """Their access ends at once, and their open work returns to the queue."""
    member = end_membership(actor=actor, member=member)
    void_signatures_of(actor=actor, member=member, because=f"{member.email} was deactivated")
    release_tasks_of(actor=actor, member=member)
    release_requests_of(actor=actor, member=member)
    return member


@atomically
def change_member(*, actor: Actor, member: Member, **changes: Any) -> Member:
    """If they lose the role that an unclaimed approval of theirs needed, it waits again."""
    member = update_member(actor=actor, member=member, **changes)
    void_signatures_of(actor=actor, member=member, because=f"{member.email} has another role")
    return member
