"""Reading who an agent says that something is for."""

from dataclasses import dataclass

from accounts.actor import Actor
from accounts.models import Member, Role
from accounts.queries import active_member
from core.errors import Invalid


@dataclass(frozen=True)
class Address:
    member: Member | None
    role: str


def address_for(actor: Actor, *, assigned_to: str, role: str) -> Address:
    """A member wins over a role. With neither, it is for everyone."""
    if role and role.upper() not in Role.values:
        raise Invalid(f"Use one of: {', '.join(Role.values)}.", field="role")
    if not assigned_to:
        return Address(None, role.upper())
    return Address(active_member(actor.organisation_id, assigned_to, field="assigned_to"), "")
