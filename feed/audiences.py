"""Who an item is for, as one short string that an index can lead with."""

from accounts.models import Member, Role

EVERYONE = "all"


def audience_of(member: Member | None, role: str = "") -> str:
    """One member; else a role and those above it; else everyone."""
    if member is not None:
        return member.pk.hex
    return EVERYONE if role in ("", Role.VIEWER) else str(role)


def audiences_including(member: Member) -> list[str]:
    roles = Role(member.role).and_below()
    return [audience_of(member), *(audience_of(None, role) for role in roles)]
