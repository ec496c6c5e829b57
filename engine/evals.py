"""Starting the workflows that grade runs."""

import zlib

from accounts.actor import Actor
from accounts.models import Brain
from accounts.permissions import Permission
from core.errors import Conflict
from core.transactions import atomically
from engine.runs.starting import start_run
from workflows.actors import trees_of
from workflows.format import WorkflowSpec
from workflows.models import FINISHED_STATUSES, Origin, Run, RunStatus, Workflow
from workflows.queries.releases import definition_of
from workflows.queries.workflows import find_workflow

_GRADABLE_STATUSES = (*FINISHED_STATUSES, RunStatus.AWAITING_INPUT)


def evals_for(run: Run) -> list[WorkflowSpec]:
    """The evals that may grade this run, manual ones first. An eval's own work has none."""
    evals = _evals_of(run.brain, run.workflow.code)
    if not evals or run.status not in _GRADABLE_STATUSES or _belongs_to_an_eval(run):
        return []
    return sorted(evals, key=lambda spec: spec.trigger_mode != "manual")


def automatic_evals_of(workflow: Workflow) -> list[WorkflowSpec]:
    evals = _evals_of(workflow.brain, workflow.code)
    return [spec for spec in evals if spec.grades_unattended(workflow.brain.learning_mode)]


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


def is_sampled(run: Run, spec: WorkflowSpec) -> bool:
    """The same answer each time it is asked about one run and one eval."""
    return zlib.crc32(f"{run.reference} {spec.code}".encode()) < spec.sample_rate * 2**32


def _evals_of(brain: Brain, code: str) -> list[WorkflowSpec]:
    workflows = definition_of(brain.release_id).workflows
    if code in workflows and workflows[code].is_eval:
        return []
    return [
        spec for spec in workflows.values() if spec.grades_workflow(code) and not spec.approvers
    ]


def _belongs_to_an_eval(run: Run) -> bool:
    if run.origin == Origin.TOOL and run.root_id:
        return Run.objects.filter(id=run.root_id, origin=Origin.EVAL).exists()
    return run.origin == Origin.EVAL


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
