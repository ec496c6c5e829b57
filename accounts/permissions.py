"""Who may do what. A permission's value finishes the sentence "You may not …"."""

from enum import Enum

from accounts.models import KeyScope, Role


class Permission(Enum):
    READ = "read this brain"
    ASK = "ask for approval or send messages"
    ADD_ENTRY = "add entries"
    DECIDE_OWN = "decide work"
    DECIDE_ANY = "decide work that is not assigned to you"
    APPROVE = "approve"
    TRIAGE = "edit entries or add tasks"
    ASSIGN = "assign work"
    GRADE = "grade runs"
    REPORT = "record runs"
    RUN = "start or stop runs"
    ADMINISTER = "manage members, keys and brains"
    MANAGE_OWNERS = "manage owners"


LEAST_ROLE = {
    Permission.READ: Role.VIEWER,
    Permission.ASK: Role.MEMBER,
    Permission.ADD_ENTRY: Role.MEMBER,
    Permission.DECIDE_OWN: Role.MEMBER,
    Permission.APPROVE: Role.MEMBER,
    Permission.DECIDE_ANY: Role.MANAGER,
    Permission.TRIAGE: Role.MANAGER,
    Permission.ASSIGN: Role.MANAGER,
    Permission.GRADE: Role.MANAGER,
    Permission.REPORT: Role.MANAGER,
    Permission.RUN: Role.MANAGER,
    Permission.ADMINISTER: Role.ADMIN,
    Permission.MANAGE_OWNERS: Role.OWNER,
}

ROLE_PERMISSIONS: dict[str, frozenset[Permission]] = {
    role: frozenset(each for each, least in LEAST_ROLE.items() if least in role.and_below())
    for role in Role
}

# The scope that gives a key each permission. No scope lets it approve.
SCOPE_OF = {
    Permission.ASK: KeyScope.ASK,
    Permission.ADD_ENTRY: KeyScope.REPORT,
    Permission.REPORT: KeyScope.REPORT,
    Permission.GRADE: KeyScope.GRADE,
    Permission.RUN: KeyScope.RUN,
    Permission.TRIAGE: KeyScope.RUN,
    Permission.ASSIGN: KeyScope.RUN,
    Permission.READ: KeyScope.READ,
}
APPROVING_AGENT_PERMISSIONS = frozenset({*SCOPE_OF, Permission.APPROVE})
