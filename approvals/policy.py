"""Who may decide a request, and how many must."""

from dataclasses import dataclass

from accounts.actor import Actor
from accounts.models import ActorKind, Member, Role
from accounts.permissions import Permission
from approvals.models import ApprovalRequest, RequestType, Signature
from approvals.queries.credentials import SecondApprover, second_approver_for
from core.errors import Forbidden
from workflows.queries.releases import live_definition


@dataclass(frozen=True)
class Policy:
    request: ApprovalRequest
    # How many different people must approve. With none, an approving key or run may instead.
    people: int
    # The lowest role that may decide, even as the assignee.
    role: Role
    second_approver: SecondApprover | None = None

    def require_say(self, actor: Actor) -> None:
        """To edit or reject it. Managers decide anything, and members what is assigned to them."""
        if actor.member:
            is_theirs = self.request.assignee_id == actor.id
            actor.require(Permission.DECIDE_OWN if is_theirs else Permission.DECIDE_ANY)
            if not self.admits(actor.member):
                raise Forbidden(f"Deciding this needs the {self.role} role.")
        elif self.request.is_task:
            actor.require(Permission.TRIAGE)  # Neither allows anything to run.
        else:
            raise Forbidden("Only a person may decide this.")

    def require_approver(self, actor: Actor) -> None:
        self.require_say(actor)
        if not actor.is_person:
            self._require_independent_agent(actor)
        elif self.second_approver and self.second_approver.bars(actor.id):
            cause = self.second_approver.cause
            raise Forbidden(f"You own this brain, so a second approver must decide: {cause}.")

    def gives_say_to(self, actor: Actor) -> bool:
        try:
            self.require_say(actor)
        except Forbidden:
            return False
        return True

    def admits(self, member: Member) -> bool:
        """Whether they could decide it, were it assigned to them."""
        return member.is_active and self.role in Role(member.role).and_below()

    def signatures(self) -> list[Signature]:
        """Until it is decided, a signature counts only while its signer could still give it."""
        given = self.request.current_signatures().select_related("member")
        return [each for each in given if not self.request.is_pending or self.counts(each)]

    def signed_by(self) -> list[str]:
        return [signature.name for signature in self.signatures()]

    def counts(self, signature: Signature) -> bool:
        is_barred = self.second_approver and self.second_approver.bars(signature.member_id)
        return signature.member is not None and self.admits(signature.member) and not is_barred

    def _require_independent_agent(self, actor: Actor) -> None:
        actor.require(Permission.APPROVE)
        if actor.cause.is_behind(self.request.authors):
            who = (
                "This key"
                if actor.kind == ActorKind.KEY
                else "This run's call tree, or one that led to it,"
            )
            raise Forbidden(
                f"{who} created, edited or caused task {self.request.reference}, "
                "so someone else must approve it."
            )
        if self.people:
            raise Forbidden("Only a person may approve this.")


def policy_for(request: ApprovalRequest) -> Policy:
    """The strictest of what the asker wanted and what the organisation requires as things stand."""
    people, roles, second_approver = request.approvers, [Role.MEMBER, request.role], None
    if request.type == RequestType.TASK:
        spec = live_definition(request.brain).workflows.get(request.tool)
        people = max(spec.approvers if spec else 0, int(request.is_restored))
    elif request.type == RequestType.CREDENTIAL:
        second_approver = second_approver_for(request)
        if second_approver.required:
            people, roles = max(people, 2), [*roles, Role.MANAGER]
    return Policy(request, people, Role.highest(roles), second_approver)
