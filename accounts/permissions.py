"""Who may do what. A permission's value finishes the sentence "You may not …"."""

from enum import Enum

from accounts.models import Role


class Permission(Enum):
    ADD_ENTRY = "add entries"
    DECIDE_OWN = "decide work"
    DECIDE_ANY = "decide work that is not assigned to you"
    APPROVE = "approve"
    TRIAGE = "edit entries or add tasks"
    ASSIGN = "assign work"
    GRADE = "grade runs"
    RUN = "start, stop or record runs"
    ADMINISTER = "manage members, keys and brains"
    MANAGE_OWNERS = "manage owners"


LEAST_ROLE = {
    Permission.ADD_ENTRY: Role.MEMBER,
    Permission.DECIDE_OWN: Role.MEMBER,
    Permission.APPROVE: Role.MEMBER,
    Permission.DECIDE_ANY: Role.MANAGER,
    Permission.TRIAGE: Role.MANAGER,
    Permission.ASSIGN: Role.MANAGER,
    Permission.GRADE: Role.MANAGER,
    Permission.RUN: Role.MANAGER,
    Permission.ADMINISTER: Role.ADMIN,
    Permission.MANAGE_OWNERS: Role.OWNER,
}

ROLE_PERMISSIONS: dict[str, frozenset[Permission]] = {
    role: frozenset(each for each, least in LEAST_ROLE.items() if least in role.and_below())
    for role in Role
}

AGENT_PERMISSIONS = frozenset(
    {Permission.ADD_ENTRY, Permission.TRIAGE, Permission.ASSIGN, Permission.GRADE, Permission.RUN}
)
APPROVING_AGENT_PERMISSIONS = AGENT_PERMISSIONS | {Permission.APPROVE}
