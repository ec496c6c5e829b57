"""How a run changes hands: queued, claimed by a worker, parked, woken and ended."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any, cast
from uuid import UUID

from django.db.models import F, QuerySet
from django.utils import timezone

from accounts.models import Brain
from core.sql import Select, fetch, insert_together, locking
from core.text import storable, storable_json
from core.transactions import atomically
from core.wakeups import announce
from workflows.models import FINISHED_STATUSES, Awaited, Execution, Run, RunStatus, Step, Workflow

CALLBACK_JOB = "send callback"

# A worker reads these before each write.
_FROM_RUN_AT_ATTEMPT = """FROM workflows_run AS run
    JOIN workflows_execution AS execution ON execution.run_id = run.id
    JOIN workflows_workflow AS workflow ON workflow.id = run.workflow_id
    JOIN accounts_brain AS brain ON brain.id = run.brain_id
    WHERE run.id = %s AND execution.attempt = %s"""
_select = partial(Select, run=Run, execution=Execution, workflow=Workflow, brain=Brain)
_UNLOCKED = _select(_FROM_RUN_AT_ATTEMPT)
_LOCKED = _select(_FROM_RUN_AT_ATTEMPT + locking("run", "execution"))


@dataclass(frozen=True)
class Claim:
    run_id: UUID
    attempt: int
    crashes: int


class ClaimLost(Exception):
    """The run was stopped or handed to another worker. Whoever held it must write no more."""


def advance_job(lane: str) -> str:
    return f"advance {lane} run"


def ready_executions() -> QuerySet[Execution]:
    return Execution.objects.filter(ready_at__lte=timezone.now()).order_by("ready_at")


def locked_by_execution(**conditions: Any) -> QuerySet[Run]:
    """The runs whose executions meet these conditions, and still do once both rows are locked."""
    runs = Run.objects.filter(**{f"execution__{name}": each for name, each in conditions.items()})
    return runs.select_related("execution").select_for_update(no_key=True)


@atomically
def claim_run(run_id: UUID, *, attempt: int, worker: str) -> Claim | None:
    """Take a ready run that has not changed hands since. Of two workers that try, one gets it."""
    now, run = timezone.now(), _run_at(_LOCKED, run_id, attempt)
    if not (run and run.execution.ready_at and run.execution.ready_at <= now):
        return None
    run.change(status=RunStatus.RUNNING, started_at=run.started_at or now)
    run.execution.change(worker=worker, ready_at=None, attempt=attempt + 1)
    announce(f"run:{run_id}")
    return Claim(run_id, attempt + 1, run.execution.crashes)


def hold(claim: Claim) -> Run:
    """Lock the run for the rest of the transaction, if this claim still stands."""
    if run := _run_at(_LOCKED, claim.run_id, claim.attempt):
        return run
    raise ClaimLost


def check_claim(claim: Claim) -> Run:
    """Like `hold`, for a worker that has nothing to write and so takes no lock."""
    if run := _run_at(_UNLOCKED, claim.run_id, claim.attempt):
        return run
    raise ClaimLost


def _run_at(select: Select, run_id: UUID, attempt: int) -> Run | None:
    for run, execution, workflow, brain in select.rows(run_id.hex, attempt):
        run.execution, run.workflow, run.brain, workflow.brain = execution, workflow, brain, brain
        return cast(Run, run)
    return None


def add_step(run: Run, **fields: Any) -> Step:
    """Append a step to a locked run, and keep the run's totals."""
    step = Step(run=run, position=run.step_count, **storable_json(fields))
    insert_together(step)
    run.change(
        step_count=run.step_count + 1,
        input_tokens=run.input_tokens + step.input_tokens,
        output_tokens=run.output_tokens + step.output_tokens,
        cost=run.cost if step.cost is None else (run.cost or 0) + step.cost,
    )
    if run.execution.crashes:
        run.execution.change(crashes=0)
    announce(f"run:{run.id}")
    return step


def add_note(run: Run, note: str) -> None:
    """Tell whoever reads a locked run something about how it ran, once."""
    if note not in run.notes:
        run.change(notes=[*run.notes, storable(note)])


def park_run(run: Run, *, waiting_for: str, waiting_id: UUID) -> None:
    """Let go of a locked run until the awaited thing has ended.

    Call it in the transaction that makes the awaited thing, so that no wake-up can come first.
    """
    needs_person = waiting_for == Awaited.WAITPOINT
    run.change(status=RunStatus.AWAITING_INPUT if needs_person else RunStatus.RUNNING)
    let_go(run, waiting_for=waiting_for, waiting_id=waiting_id)


def queue_run(run: Run, *, at: datetime | None = None) -> None:
    """Hand a locked run to whichever worker is free, now or at a later time."""
    run.change(status=RunStatus.QUEUED)
    let_go(run, ready_at=at or timezone.now())
    announce("work", advance_job(run.execution.lane))


def end_run(run: Run, *, response: str = "", error: str = "", cancelled: bool = False) -> None:
    """Close a locked run. Part of `engine.runs.finish_run`, which does all that follows."""
    run.change(
        status=RunStatus.FAILED if error else RunStatus.COMPLETED,
        response=storable(response),
        error=storable(error),
        cancelled=cancelled,
        completed_at=timezone.now(),
    )
    if not hasattr(run, "execution"):
        announce(f"run:{run.id}")
        return
    due_at = run.completed_at if run.execution.callback_url else None
    let_go(run, waiting_for="", waiting_id=None, encrypted_caller_jwt="", callback_due_at=due_at)
    if due_at:
        announce("work", CALLBACK_JOB)


def let_go(run: Run, **values: Any) -> None:
    """Change the execution of a locked run, voiding any claim on it."""
    execution = run.execution
    unheld = {"worker": None, "ready_at": None, "expires_at": None}
    execution.change(**unheld | values, attempt=execution.attempt + 1, draft={}, crashes=0)
    announce(f"run:{run.id}")


@atomically
def wake_runs_waiting_on(awaited_id: UUID) -> None:
    """Each woken run keeps `waiting_id` until its worker has read the outcome."""
    # Every task's end comes here, and seldom does anything wait for one.
    if fetch("SELECT 1 FROM workflows_execution WHERE waiting_id = %s", [awaited_id.hex]):
        _requeue(locked_by_execution(waiting_id=awaited_id, worker=None, ready_at=None))


@atomically
def release_runs_of(worker: str, *, died: bool = False) -> int:
    """Take back the runs of a worker that died or is leaving."""
    return _requeue(locked_by_execution(worker=worker), crashes=F("crashes") + int(died))


def _requeue(locked: QuerySet[Run], **values: Any) -> int:
    unfinished = locked.exclude(status__in=FINISHED_STATUSES).order_by("id")
    lanes = dict(unfinished.values_list("id", "execution__lane"))
    if run_ids := list(lanes):
        Run.objects.filter(id__in=run_ids).update(status=RunStatus.RUNNING)
        Execution.objects.filter(run__in=run_ids).update(
            worker=None, ready_at=timezone.now(), attempt=F("attempt") + 1, **values
        )
    for lane in set(lanes.values()):
        announce("work", advance_job(lane))
    return len(run_ids)
