"""Ending a run, with all that follows, in one transaction."""

from accounts.actor import Actor
from accounts.events import record_event
from accounts.permissions import Permission
from approvals.operations.requests import withdraw_requests_of
from core import limits
from core.errors import Conflict
from core.text import checked_text
from core.transactions import atomically
from engine.runs.evals import start_automatic_evals
from engine.runs.failures import report_failed_run
from inbox.operations.decisions import settle_task_of
from workflows.models import FINISHED_STATUSES, Origin, Run, RunStatus
from workflows.operations.runs import end_run, wake_runs_waiting_on


@atomically
def finish_run(run: Run, *, response: str = "", error: str = "") -> None:
    """Complete a locked run or, given an error, fail it."""
    system = Actor.system(run.brain)
    end_run(run, response=response, error=error)
    record_event(actor=system, subject=run, verb=run.status.lower(), reason=run.error[:1000])
    _wind_up(system, run)
    follow_up(run)


@atomically
def cancel_run(*, actor: Actor, run: Run, reason: str = "") -> Run:
    """End a run, its task and the runs it called. The caller has checked the actor."""
    run = run.locked()
    if run.is_finished:
        raise Conflict(f"Run {run.reference} is already {run.status}.")
    checked_text(reason, field="reason", limit=limits.NOTE_CHARACTERS)
    error = f"Cancelled by {actor.name}" + (f": {reason}" if reason else ".")
    end_run(run, response=run.response, error=error, cancelled=True)
    record_event(actor=actor, subject=run, verb="cancelled", reason=reason)
    _wind_up(actor, run)
    return run


@atomically
def cancel_parked_run(*, actor: Actor, run: Run) -> Run:
    """Give up on a run that waits for a person, a task or another run."""
    actor.require(Permission.RUN)
    run = run.locked()
    if not run.is_parked:
        raise Conflict(f"Run {run.reference} is no longer waiting.")
    return cancel_run(actor=actor, run=run)


def follow_up(run: Run) -> None:
    """What any finished run leads to, ours or an outside one: evals, or a feed item."""
    if run.status == RunStatus.COMPLETED:
        start_automatic_evals(run)
    else:
        report_failed_run(run)


def _wind_up(actor: Actor, run: Run) -> None:
    withdraw_requests_of(actor=actor, run=run)
    if run.origin == Origin.TASK:
        settle_task_of(actor=actor, run=run)
    if run.parent_id:
        wake_runs_waiting_on(run.id)
    if run.status == RunStatus.FAILED:
        # A task that this run approved stands by itself; a workflow called as a tool does not.
        called = run.children.filter(origin=Origin.TOOL).exclude(status__in=FINISHED_STATUSES)
        for child in called.select_for_update(no_key=True):
            cancel_run(actor=actor, run=child, reason="the run that called it has ended.")
