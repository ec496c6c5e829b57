"""Reading who an agent says that something is for."""

from dataclasses import dataclass

from accounts.actor import Actor
from accounts.models import Member
from accounts.operations.members import checked_role
from accounts.queries import active_member


@dataclass(frozen=True)
class Address:
    member: Member | None
    role: str


def address_for(actor: Actor, *, assigned_to: str, role: str) -> Address:
    """With neither a member nor a role, it is for everyone."""
    role = role and checked_role(role)
    if not assigned_to:
        return Address(None, role)
    return Address(active_member(actor.organisation_id, assigned_to, field="assigned_to"), role)
