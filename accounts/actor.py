"""Whoever is asking: a member, a brain key, a run, or Signalbox itself."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self
from uuid import UUID

from accounts.models import ActorKind, Brain, BrainKey, Member, Organisation
from accounts.permissions import LEAST_ROLE, ROLE_PERMISSIONS, SCOPE_OF, Permission
from core.errors import Forbidden, Invalid, NotFound

_KEY = "key:"


@dataclass(frozen=True)
class Cause:
    """Where an agent stands in the chain of work that led to it. Empty for people."""

    hops: int = 0
    entry_depth: int = 0
    tree: str = ""
    # The keys and call trees that caused this one, and this one.
    trees: tuple[str, ...] = ()

    def is_behind(self, authors: Iterable[str]) -> bool:
        """Whether work with these authors is this agent's own.

        The trees behind a run count, or an agent could start another to approve for it. The keys
        behind it do not: all of a brain's work may come in through one.
        """
        own = {each for each in self.trees if each == self.tree or not each.startswith(_KEY)}
        return not own.isdisjoint(authors)


@dataclass(frozen=True)
class Actor:
    kind: ActorKind
    id: UUID | None
    name: str
    organisation_id: UUID
    permissions: frozenset[Permission]
    # Narrows the scope from the whole organisation to one brain.
    brain: Brain | None = None
    member: Member | None = None
    cause: Cause = Cause()

    @classmethod
    def of_member(cls, member: Member, brain: Brain | None = None) -> Self:
        if not member.is_active:
            raise Forbidden("This membership has been deactivated.")
        actor = cls(
            kind=ActorKind.MEMBER,
            id=member.id,
            name=member.email,
            organisation_id=member.organisation_id,
            permissions=ROLE_PERMISSIONS[member.role],
            member=member,
        )
        return actor.within(brain) if brain else actor

    @classmethod
    def of_key(cls, key: BrainKey) -> Self:
        granted = frozenset(each for each, scope in SCOPE_OF.items() if scope in key.scopes)
        return cls(
            kind=ActorKind.KEY,
            id=key.id,
            name=f"key {key.label}",
            organisation_id=key.brain.organisation_id,
            permissions=granted | {Permission.APPROVE} if key.can_approve else granted,
            brain=key.brain,
            cause=Cause(tree=f"{_KEY}{key.id}", trees=(f"{_KEY}{key.id}",)),
        )

    @classmethod
    def system(cls, within: Brain | Organisation, name: str = "Signalbox") -> Self:
        """The engine, or whoever runs a command on the server."""
        brain = within if isinstance(within, Brain) else None
        return cls(
            kind=ActorKind.SYSTEM,
            id=None,
            name=name,
            organisation_id=brain.organisation_id if brain else within.id,
            permissions=frozenset(Permission),
            brain=brain,
        )

    def within(self, brain: Brain) -> Self:
        """The same actor, working in one of the brains it can see."""
        if brain.organisation_id != self.organisation_id or self.brain not in (None, brain):
            raise NotFound("That brain was not found.")
        return replace(self, brain=brain)

    @property
    def is_person(self) -> bool:
        return self.kind == ActorKind.MEMBER

    @property
    def own_brain(self) -> Brain:
        if self.brain is None:
            raise Invalid("Choose a brain first.", field="brain")
        return self.brain

    def can(self, permission: Permission) -> bool:
        return permission in self.permissions

    def require(self, *permissions: Permission) -> None:
        if not (missing := [each for each in permissions if not self.can(each)]):
            return
        permission = missing[0]
        refusal = f"may not {permission.value}"
        if self.is_person:
            raise Forbidden(f"You {refusal}. That needs the {LEAST_ROLE[permission]} role.")
        if self.kind == ActorKind.KEY and permission is Permission.APPROVE:
            raise Forbidden(f"This key {refusal}: it was not made with --can-approve.")
        if self.kind == ActorKind.KEY and permission in SCOPE_OF:
            scopes = " and ".join(f"the {SCOPE_OF[each]} scope" for each in missing)
            raise Forbidden(f"This key {refusal}: it lacks {scopes}.")
        raise Forbidden(f"A {self.kind} {refusal}.")
