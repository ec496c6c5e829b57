"""Trying failed runs again, the way that they were started. The failed ones stay as they were."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from accounts.actor import Actor
from accounts.permissions import Permission
from approvals.policy import policy_for
from core.errors import Conflict
from engine.runs.evals import start_eval
from engine.runs.failures import RETRIABLE, show_failures
from engine.runs.starting import request_run
from feed.models import Item
from feed.operations.items import SOURCES_KEPT
from inbox.models import Task
from inbox.operations.tasks import retry_task
from inbox.queries import task_behind
from workflows.models import Execution, Lane, Run


def retry_run(*, actor: Actor, run: Run, lane: Lane = Lane.ATTENDED) -> dict[str, str]:
    """What that produced, for the receipt."""
    if run.origin not in RETRIABLE:
        raise Conflict(f"Run {run.reference} can only be tried again by whatever started it.")
    run.execution.change(failure_item_id=None)
    if task := task_behind(run):
        task = retry_task(actor=actor, task=task)
        return {"task_id": str(task.id), "task_reference": task.reference}
    if run.subject:
        again = start_eval(actor=actor, run=run.subject, code=run.workflow.code, lane=lane)
    else:
        again = request_run(
            actor=actor,
            code=run.workflow.code,
            message=run.input,
            variables=run.variables,
            callback_url=run.execution.callback_url,
            lane=lane,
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
    """Every run that the card lists, oldest first."""
    runs = _not_retried(_listed_on(item)).order_by("id")
    return {"retried": len([retry_run(actor=actor, run=run, lane=Lane.BACKGROUND) for run in runs])}


def keep_open_for_the_rest(item: Item, *, action: str) -> int:
    """After a retry, turn the locked card to the failures that are left, and say how many."""
    listed = _listed_on(item)
    done = listed if action == "retry_all" else listed[:1]
    every = Execution.objects.filter(Q(failure_item_id=item.id) | Q(pk__in=listed))
    left = _not_retried(every.exclude(pk__in=done).values("pk")).order_by("-completed_at", "-id")
    if shown := left.select_related("workflow").only("reference", "workflow__code")[:SOURCES_KEPT]:
        show_failures(item, list(shown))
    return left.count()


def _listed_on(item: Item) -> list[UUID]:
    return [UUID(each) for each in (item.source_id, *item.payload.get("earlier_source_ids", ()))]


def _not_retried(ids: Iterable[Any]) -> QuerySet[Run]:
    """A task may have been retried from its own page."""
    return Run.objects.filter(id__in=ids, origin__in=RETRIABLE, task__retry=None)
