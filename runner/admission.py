"""`max-runs-per-hour`: a run that would pass its workflow's limit waits its turn."""

from uuid import UUID

from django.db.models import Case, QuerySet, When
from django.utils import timezone

from core.transactions import atomically
from runner.failure import RunFailure
from workflows.models import Execution, Lane, Origin, Run
from workflows.operations.runs import add_note, locked_by_execution, queue_run
from workflows.queries.hourly_limits import HOUR, admitted_lately, awaiting_admission
from workflows.queries.releases import definition_of

WAITING_NOTE = "Waiting its turn: its workflow has reached max-runs-per-hour."


def admit(run: Run) -> bool:
    """Count a locked run towards the limit, or queue it for when its turn should come."""
    workflow = run.workflow.locked()
    limit = _limit_of(run)
    recent = admitted_lately(workflow)
    is_attended = run.execution.lane == Lane.ATTENDED
    room = limit - recent.count()
    # Room is kept for the runs that somebody waits for.
    first = 0 if is_attended else awaiting_admission(workflow, Lane.ATTENDED).count()
    if room > first:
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
    waiting = _waiting().filter(workflow=workflow)
    if WAITING_NOTE in run.notes:  # It has waited already, and keeps its place at the front.
        ahead = first
    else:
        ahead = max(first, (waiting.filter(lane=Lane.ATTENDED) if is_attended else waiting).count())
    hours, place = divmod(ahead, limit)
    turns = recent.order_by("-admitted_at").values_list("admitted_at", flat=True)
    replaced = next(iter(turns[limit - 1 - place : limit - place]), None)
    add_note(run, WAITING_NOTE)
    run.change(started_at=None)
    queue_run(run, at=(replaced or timezone.now() - HOUR) + HOUR * (hours + 1))
    return False


def bring_turns_forward() -> None:
    """Use room that came early, because the limit was raised or a waiting run was cancelled."""
    for workflow_id in set(_waiting().values_list("workflow_id", flat=True)):
        _fill_room(workflow_id)


@atomically
def _fill_room(workflow_id: UUID) -> None:
    waiting = locked_by_execution(
        workflow=workflow_id, ready_at__gt=timezone.now(), admitted_at=None
    )
    queue = waiting.order_by(
        Case(When(execution__lane=Lane.ATTENDED, then=0), default=1), "created_at"
    )
    if first := queue.first():
        room = _limit_of(first) - admitted_lately(first.workflow).count()
        for run in queue[: max(room, 0)]:
            queue_run(run)


def _limit_of(run: Run) -> int:
    """The live release's, so that deploying a new limit also moves the runs that wait."""
    code = run.workflow.code
    live = definition_of(run.brain.release_id).workflows.get(code)
    return (live or definition_of(run.release_id).workflows[code]).max_runs_per_hour


def _waiting() -> QuerySet[Execution]:
    return Execution.objects.filter(ready_at__gt=timezone.now(), admitted_at=None)
