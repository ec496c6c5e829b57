"""Who may decide a request, and how many must."""

from dataclasses import dataclass

from accounts.actor import Actor
from accounts.permissions import Permission
from approvals.models import ApprovalRequest, RequestType
from approvals.queries.credentials import SecondApprover, second_approver_for
from core.errors import Forbidden
from workflows.queries.releases import live_definition


@dataclass(frozen=True)
class Policy:
    request: ApprovalRequest
    # How many different people must approve. With none, an approving key or run may instead.
    people: int
    second_approver: SecondApprover | None = None

    def require_say(self, actor: Actor) -> None:
        """To edit or reject it. Managers decide anything, and members what is assigned to them."""
        if actor.is_person:
            is_theirs = self.request.assignee_id == actor.id
            actor.require(Permission.DECIDE_OWN if is_theirs else Permission.DECIDE_ANY)
        elif self.request.is_task:
            actor.require(Permission.TRIAGE)  # Neither allows anything to run.
        else:
            raise Forbidden("Only a person may decide this.")

    def require_approver(self, actor: Actor) -> None:
        self.require_say(actor)
        if not actor.is_person:
            self._require_independent_agent(actor)
        elif self.second_approver and self.second_approver.bars(actor):
            cause = self.second_approver.cause
            raise Forbidden(f"You own this brain, so a second approver must decide: {cause}.")

    def gives_say_to(self, actor: Actor) -> bool:
        try:
            self.require_say(actor)
        except Forbidden:
            return False
        return True

    def _require_independent_agent(self, actor: Actor) -> None:
        actor.require(Permission.APPROVE)
        # The trees behind the run count too, or an agent could start another to approve for it.
        if {*actor.cause.trees} & {*self.request.authors}:
            raise Forbidden(
                f"This run's call tree, or one that led to it, created, edited or caused task "
                f"{self.request.reference}, so someone else must approve it."
            )
        if self.people:
            raise Forbidden("Only a person may approve this.")


def policy_for(request: ApprovalRequest) -> Policy:
    """As things stand now: a workflow or a credential's level may have changed since the asking."""
    match request.type:
        case RequestType.TASK:
            spec = live_definition(request.brain).workflows.get(request.tool)
            return Policy(request, spec.approvers if spec else 0)
        case RequestType.CREDENTIAL:
            return Policy(request, request.approvers, second_approver_for(request))
    return Policy(request, request.approvers)
