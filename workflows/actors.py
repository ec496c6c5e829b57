"""A run, as the one who asks."""

from accounts.actor import Actor, Cause
from accounts.models import ActorKind
from accounts.permissions import APPROVING_AGENT_PERMISSIONS
from workflows.models import Run


def actor_of(run: Run) -> Actor:
    """A run acts only through tools, so its workflow's grants decide whether it can approve."""
    trees = trees_of(run)
    return Actor(
        kind=ActorKind.RUN,
        id=run.id,
        name=f"run {run.reference} of {run.workflow.code}",
        organisation_id=run.brain.organisation_id,
        permissions=APPROVING_AGENT_PERMISSIONS,
        brain=run.brain,
        cause=Cause(hops=run.hops, entry_depth=run.entry_depth, tree=trees[-1], trees=trees),
    )


def trees_of(run: Run) -> tuple[str, ...]:
    """The call trees that led to the run, and then its own."""
    return (*run.caused_by, str(run.root_id or run.id))
