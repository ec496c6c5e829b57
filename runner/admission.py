"""`max-runs-per-hour`: a run that would pass its workflow's limit waits its turn."""

from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from core.transactions import atomically
from runner.failure import RunFailure
from workflows.models import Execution, Origin, Run, Workflow
from workflows.operations.runs import add_note, locked_by_execution, queue_run
from workflows.queries.releases import definition_of

HOUR = timedelta(hours=1)
WAITING_NOTE = "Waiting its turn: its workflow has reached max-runs-per-hour."


def admit(run: Run) -> bool:
    """Count a locked run towards the limit, or queue it for when its turn should come."""
    workflow = run.workflow.locked()
    limit = _limit_of(run)
    recent = _admitted_lately(workflow)
    if recent.count() < limit:
        notes = [note for note in run.notes if note != WAITING_NOTE]
        if notes != run.notes:
            run.change(notes=notes)
        run.execution.change(admitted_at=timezone.now())
        return True
    if run.origin == Origin.CHAT:  # Its caller is waiting, so it is told at once.
        raise RunFailure(
            f"{workflow.code} has reached its max-runs-per-hour of {limit}. "
            "Try again later, or raise the limit."
        )
    # A run that has waited already keeps its place at the front.
    ahead = 0 if WAITING_NOTE in run.notes else _waiting().filter(workflow=workflow).count()
    hours, place = divmod(ahead, limit)
    replaced = recent.order_by("-admitted_at").values_list("admitted_at")[limit - 1 - place][0]
    add_note(run, WAITING_NOTE)
    run.change(started_at=None)
    queue_run(run, at=(replaced or timezone.now()) + HOUR * (hours + 1))
    return False


def bring_turns_forward() -> None:
    """Use room that came early, because the limit was raised or a waiting run was cancelled."""
    for workflow_id in set(_waiting().values_list("workflow_id", flat=True)):
        _fill_room(workflow_id)


@atomically
def _fill_room(workflow_id: UUID) -> None:
    queue = locked_by_execution(workflow=workflow_id, ready_at__gt=timezone.now()).order_by(
        "created_at"
    )
    if first := queue.first():
        room = _limit_of(first) - _admitted_lately(first.workflow).count()
        for run in queue[: max(room, 0)]:
            queue_run(run)


def _limit_of(run: Run) -> int:
    """The live release's, so that deploying a new limit also moves the runs that wait."""
    code = run.workflow.code
    live = definition_of(run.brain.release_id).workflows.get(code)
    return (live or definition_of(run.release_id).workflows[code]).max_runs_per_hour


def _admitted_lately(workflow: Workflow) -> QuerySet[Execution]:
    return Execution.objects.filter(workflow=workflow, admitted_at__gt=timezone.now() - HOUR)


def _waiting() -> QuerySet[Execution]:
    return Execution.objects.filter(ready_at__gt=timezone.now())
