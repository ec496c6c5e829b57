"""Starting the workflows that grade runs."""

import random
from typing import Any

from django.db.models import F
from django.utils import timezone

from accounts.actor import Actor
from accounts.permissions import Permission
from brains import WorkflowSpec
from core.errors import Conflict
from core.transactions import atomically
from engine.runs.starting import start_run
from workflows.actors import trees_of
from workflows.models import Lane, Origin, Run, Workflow
from workflows.operations.runs import locked_by_execution
from workflows.queries.evals import evals_for, evals_skipped, is_sampled
from workflows.queries.hourly_limits import HOUR, admitted_lately, awaiting_admission
from workflows.queries.workflows import find_workflow


@atomically
def start_eval(*, actor: Actor, run: Run, code: str = "", lane: Lane = Lane.ATTENDED) -> Run:
    """Grade the run now, with the named eval or else the first that applies."""
    actor.require(Permission.GRADE)
    for spec in evals_for(run):
        if code in ("", spec.code):
            return _start(actor, run, _judge(run, spec), hops=1, lane=lane)
    raise Conflict(
        f"No eval can grade run {run.reference}. It needs a workflow with the trigger "
        "workflowrun:complete, and a run that has stopped and is not itself an eval."
    )


def start_automatic_evals(run: Run) -> None:
    """Call once, in the transaction that completes the run."""
    for spec in evals_for(run):
        if spec.grades_unattended(run.brain.learning_mode) and is_sampled(run, spec):
            judge = _judge(run, spec)
            if _backlog_is_full(judge, spec):
                _skip_one(judge, newcomer=run, backlog=spec.max_runs_per_hour)
            else:
                _start(Actor.system(run.brain), run, judge, hops=run.hops + 1, lane=Lane.EVAL)


def _backlog_is_full(judge: Workflow, spec: WorkflowSpec) -> bool:
    """Whether an hour's worth waits, besides those for which this hour still has room."""
    limit = spec.max_runs_per_hour
    waiting = awaiting_admission(judge, Lane.EVAL).count() if spec.calls_model else 0
    return waiting >= limit and waiting + admitted_lately(judge).count() >= 2 * limit


def _skip_one(judge: Workflow, *, newcomer: Run, backlog: int) -> None:
    """Reservoir sampling: the newcomer may take a place, so early and late runs have one chance."""
    hour = timezone.now().replace(minute=0, second=0, microsecond=0)
    if not judge.skipped.filter(hour=hour).update(count=F("count") + 1):
        judge.skipped.get_or_create(hour=hour)
        judge.skipped.filter(hour=hour).update(count=F("count") + 1)
    candidates = backlog + evals_skipped(judge.skipped.all(), within=HOUR)
    place = random.Random(newcomer.reference).randrange(candidates)
    if place >= backlog:
        return
    waiting = awaiting_admission(judge, Lane.EVAL).order_by("-pk").values_list("pk", flat=True)
    unbegun = locked_by_execution(ready_at__isnull=False, admitted_at=None)
    for evaluation in unbegun.filter(id__in=list(waiting[place : place + 1])):
        evaluation.change(**_about(newcomer), hops=newcomer.hops + 1)


def _judge(subject: Run, spec: WorkflowSpec) -> Workflow:
    judge = find_workflow(Actor.system(subject.brain), spec.code)
    judge.brain = subject.brain
    return judge


def _start(actor: Actor, subject: Run, judge: Workflow, *, hops: int, lane: Lane) -> Run:
    return start_run(
        actor=actor,
        workflow=judge,
        release_id=subject.brain.release_id,
        origin=Origin.EVAL,
        lane=lane,
        hops=hops,
        **_about(subject),
    )


def _about(subject: Run) -> dict[str, Any]:
    return {
        "subject": subject,
        "input": f"Evaluate run {subject.reference}.",
        "caused_by": list(trees_of(subject)),
    }
