from accounts.actor import Actor
from accounts.models import Member
from accounts.operations.members import end_membership
from approvals.models import Waitpoint, WaitpointStatus
from core.transactions import atomically
from feed.operations.items import release_items_of
from inbox.operations.tasks import release_tasks_of


@atomically
def deactivate_member(*, actor: Actor, member: Member) -> Member:
    """Their access ends at once, and their open work returns to the queue."""
    member = end_membership(actor=actor, member=member)
    release_tasks_of(actor=actor, member=member)
    Waitpoint.objects.filter(assignee=member, status=WaitpointStatus.PENDING).update(assignee=None)
    release_items_of(member)
    return member
