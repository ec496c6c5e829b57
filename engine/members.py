from accounts.actor import Actor
from accounts.models import Member
from accounts.operations.members import end_membership
from attention.operations.items import release_items_of
from core.transactions import atomically
from inbox.operations.tasks import release_tasks_of


@atomically
def deactivate_member(*, actor: Actor, member: Member) -> Member:
    """Their access ends at once, and their open work returns to the queue."""
    member = end_membership(actor=actor, member=member)
    release_tasks_of(actor=actor, member=member)
    release_items_of(member)
    return member
