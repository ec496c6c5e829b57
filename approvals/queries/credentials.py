"""Whether a request for a credential needs two managers, neither of them the brain's owner."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet

from accounts.actor import Actor
from approvals.models import ApprovalRequest, Credential


@dataclass(frozen=True)
class SecondApprover:
    by_workspace: bool
    level: Credential.Level
    owner_id: UUID | None

    @property
    def by_tier(self) -> bool:
        return self.level == Credential.Level.CRITICAL

    @property
    def required(self) -> bool:
        return self.by_workspace or self.by_tier

    @property
    def cause(self) -> str:
        if self.by_tier:
            return "the credential is at level 4"
        return "the organisation asks for one" if self.by_workspace else ""

    def bars(self, member_id: UUID | None) -> bool:
        return self.required and member_id == self.owner_id


def credentials_of(actor: Actor) -> QuerySet[Credential]:
    return Credential.objects.filter(organisation=actor.organisation_id)


def second_approver_for(request: ApprovalRequest) -> SecondApprover:
    """As things stand now: the switch and the level may both have changed since it was asked."""
    organisation = request.brain.organisation
    listed = organisation.credentials.filter(name=request.credential).first()
    level = Credential.Level(listed.level) if listed else Credential.Level.CRITICAL
    is_switched_on = organisation.credentials_need_second_approver
    return SecondApprover(is_switched_on, level, request.brain.owner_id)
