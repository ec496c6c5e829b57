"""Starting the workflows that grade runs."""

from accounts.actor import Actor
from accounts.permissions import Permission
from brains import WorkflowSpec
from core.errors import Conflict
from core.transactions import atomically
from engine.runs.starting import start_run
from workflows.actors import trees_of
from workflows.models import Origin, Run
from workflows.queries.evals import evals_for, is_sampled
from workflows.queries.workflows import find_workflow


@atomically
def start_eval(*, actor: Actor, run: Run, code: str = "") -> Run:
    """Grade the run now, with the named eval or else the first that applies."""
    actor.require(Permission.GRADE)
    for spec in evals_for(run):
        if code in ("", spec.code):
            return _start(actor, run, spec, hops=1)
    raise Conflict(
        f"No eval can grade run {run.reference}. It needs a workflow with the trigger "
        "workflowrun:complete, and a run that has stopped and is not itself an eval."
    )


def start_automatic_evals(run: Run) -> None:
    """Call once, in the transaction that completes the run."""
    for spec in evals_for(run):
        if spec.grades_unattended(run.brain.learning_mode) and is_sampled(run, spec):
            _start(Actor.system(run.brain), run, spec, hops=run.hops + 1)


def _start(actor: Actor, subject: Run, spec: WorkflowSpec, *, hops: int) -> Run:
    return start_run(
        actor=actor,
        workflow=find_workflow(Actor.system(subject.brain), spec.code),
        release_id=subject.brain.release_id,
        origin=Origin.EVAL,
        subject=subject,
        input=f"Evaluate run {subject.reference}.",
        hops=hops,
        caused_by=list(trees_of(subject)),
    )
