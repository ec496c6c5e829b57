"""Trying failed runs again, the way that they were started. The failed ones stay as they were."""

from typing import Any
from uuid import UUID

from accounts.actor import Actor
from accounts.permissions import Permission
from approvals.policy import policy_for
from core.errors import Conflict
from engine.runs.evals import start_eval
from engine.runs.failures import RETRIABLE
from engine.runs.starting import request_run
from feed.models import Item
from inbox.models import Task
from inbox.operations.tasks import retry_task
from inbox.queries import task_behind
from workflows.models import Run


def retry_run(*, actor: Actor, run: Run) -> dict[str, str]:
    """What that produced, for the receipt."""
    if run.origin not in RETRIABLE:
        raise Conflict(f"Run {run.reference} can only be tried again by whatever started it.")
    if task := task_behind(run):
        task = retry_task(actor=actor, task=task)
        return {"task_id": str(task.id), "task_reference": task.reference}
    if run.subject:
        again = start_eval(actor=actor, run=run.subject, code=run.workflow.code)
    else:
        again = request_run(
            actor=actor,
            code=run.workflow.code,
            message=run.input,
            variables=run.variables,
            callback_url=run.execution.callback_url,
        )
    return {"new_run_id": str(again.id), "new_run_reference": again.reference}


def obstacle_to_retry(*, actor: Actor, run: Run) -> str:
    """Why this member should not be offered `retry_run`. Empty if they should."""
    task = task_behind(run)
    if task and (retry := Task.objects.filter(retry_of=task).only("reference").first()):
        return f"It was already retried, as task {retry.reference}."
    needed = Permission.GRADE if run.subject_id else Permission.RUN
    may = policy_for(task.request).gives_say_to(actor) if task else actor.can(needed)
    return "" if may else "A manager can retry this."


def retry_runs_of(*, actor: Actor, item: Item) -> dict[str, Any]:
    """Every run on the card, oldest first, but for tasks that somebody has retried already."""
    ids = [UUID(each) for each in (item.source_id, *item.payload.get("earlier_source_ids", ()))]
    retried = Task.objects.filter(retry_of__run__id__in=ids).values("retry_of__run")
    runs = Run.objects.filter(id__in=ids, origin__in=RETRIABLE).exclude(id__in=retried)
    produced = [retry_run(actor=actor, run=run) for run in runs.order_by("id")]
    return {"retried": len(produced)}
