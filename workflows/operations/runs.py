"""How a run changes hands: queued, claimed by a worker, parked, woken and ended."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import F, QuerySet, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from core.text import storable, storable_json
from core.transactions import atomically
from core.wakeups import announce
from workflows.models import FINISHED_STATUSES, Awaited, Run, RunStatus, Step

ADVANCE_JOB = "advance run"
CALLBACK_JOB = "send callback"


@dataclass(frozen=True)
class Claim:
    run_id: UUID
    attempt: int
    crashes: int


class ClaimLost(Exception):
    """The run was stopped or handed to another worker. Whoever held it must write no more."""


def ready_runs() -> QuerySet[Run]:
    return Run.objects.filter(ready_at__lte=timezone.now()).order_by("ready_at")


@atomically
def claim_run(run_id: UUID, *, attempt: int, worker: str) -> Claim | None:
    """Take a ready run that has not changed hands since. Of two workers that try, one gets it."""
    taken = (
        ready_runs()
        .filter(id=run_id, attempt=attempt)
        .update(
            status=RunStatus.RUNNING,
            worker=worker,
            ready_at=None,
            attempt=F("attempt") + 1,
            started_at=Coalesce("started_at", Value(timezone.now())),
        )
    )
    if not taken:
        return None
    announce(f"run:{run_id}")
    return Claim(run_id, attempt + 1, Run.objects.values_list("crashes", flat=True).get(id=run_id))


def hold(claim: Claim) -> Run:
    """Lock the run for the rest of the transaction, if this claim still stands."""
    held = Run.objects.filter(id=claim.run_id, attempt=claim.attempt)
    for run in held.select_for_update(no_key=True):
        return run
    raise ClaimLost


def check_claim(claim: Claim) -> None:
    """Like `hold`, for a worker that has nothing to write and so takes no lock."""
    if not Run.objects.filter(id=claim.run_id, attempt=claim.attempt).exists():
        raise ClaimLost


def add_step(run: Run, **fields: Any) -> Step:
    """Append a step to a locked run, and keep the run's totals."""
    step = Step(run=run, position=run.step_count, **storable_json(fields)).insert()
    run.change(
        step_count=run.step_count + 1,
        crashes=0,
        input_tokens=run.input_tokens + step.input_tokens,
        output_tokens=run.output_tokens + step.output_tokens,
        cost=run.cost if step.cost is None else (run.cost or 0) + step.cost,
    )
    announce(f"run:{run.id}")
    return step


def add_note(run: Run, note: str) -> None:
    """Tell whoever reads a locked run something about how it ran, once."""
    if note not in run.notes:
        run.change(notes=[*run.notes, storable(note)])


def park_run(run: Run, *, waiting_for: str, waiting_id: UUID) -> None:
    """Let go of a locked run until the awaited thing settles.

    Call it in the transaction that makes the awaited thing, so that no wake-up can come first.
    """
    needs_person = waiting_for == Awaited.WAITPOINT
    let_go(
        run,
        status=RunStatus.AWAITING_INPUT if needs_person else RunStatus.RUNNING,
        waiting_for=waiting_for,
        waiting_id=waiting_id,
    )


def queue_run(run: Run, *, at: datetime | None = None) -> None:
    """Hand a locked run to whichever worker is free, now or at a later time."""
    let_go(run, status=RunStatus.QUEUED, ready_at=at or timezone.now())
    announce("work", ADVANCE_JOB)


def end_run(run: Run, *, response: str = "", error: str = "", cancelled: bool = False) -> None:
    """Close a locked run. Part of `engine.runs.finish_run`, which does all that follows."""
    let_go(
        run,
        status=RunStatus.FAILED if error else RunStatus.COMPLETED,
        response=storable(response),
        error=storable(error),
        cancelled=cancelled,
        completed_at=timezone.now(),
        waiting_for="",
        waiting_id=None,
        encrypted_caller_jwt="",
        callback_due_at=timezone.now() if run.callback_url else None,
    )
    if run.callback_url:
        announce("work", CALLBACK_JOB)


def let_go(run: Run, **values: Any) -> None:
    """Change a locked run, voiding any claim on it."""
    unheld = {"worker": None, "ready_at": None, "expires_at": None, "attempt": run.attempt + 1}
    run.change(**unheld | values, draft={}, crashes=0)
    announce(f"run:{run.id}")


@atomically
def wake_runs_waiting_on(awaited_id: UUID) -> None:
    """Each woken run keeps `waiting_id` until its worker has read the outcome."""
    _requeue(Run.objects.filter(waiting_id=awaited_id, worker=None, ready_at=None))


@atomically
def release_runs_of(worker: str, *, died: bool = False) -> int:
    """Take back the runs of a worker that died or is leaving."""
    return _requeue(Run.objects.filter(worker=worker), crashes=F("crashes") + int(died))


def _requeue(runs: QuerySet[Run], **values: Any) -> int:
    count = runs.exclude(status__in=FINISHED_STATUSES).update(
        status=RunStatus.RUNNING,
        worker=None,
        ready_at=timezone.now(),
        attempt=F("attempt") + 1,
        **values,
    )
    if count:
        announce("work", ADVANCE_JOB)
    return count
