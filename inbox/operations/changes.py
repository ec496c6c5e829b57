"""What every change to a task involves: its row, its feed item and its listeners."""

from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.events import record_event
from accounts.signatures import signer_names
from core.errors import Conflict
from core.wakeups import announce
from feed.models import AttentionClass, ItemKind
from feed.operations.items import close_items, raise_item, revise_items
from inbox.models import WAITING_STATUSES, Task, TaskStatus
from workflows.operations.runs import wake_runs_waiting_on


def authors_with(authors: list[str], actor: Actor) -> list[str]:
    return sorted({*authors, *actor.cause.trees})


def change_task(task: Task, **values: Any) -> None:
    task.change(**values, updated_at=timezone.now())
    announce(f"task:{task.id}")


def move_task(*, actor: Actor, task: Task, to: TaskStatus, verb: str, **values: Any) -> None:
    """Move a locked task on, opening or closing its feed item."""
    was_asking = task.status == TaskStatus.AWAITING_APPROVAL
    change_task(task, status=to, unrouted_since=None, **values)
    record_event(
        actor=actor,
        subject=task,
        verb=verb,
        revision=task.revision,
        reason=values.get("reason"),
        note=values.get("expert_opinion"),
    )
    if was_asking:
        action = verb.replace(" ", "_")
        close_items(actor=actor, brain_id=task.brain_id, source_id=task.reference, action=action)
    if to == TaskStatus.AWAITING_APPROVAL:
        _ask_for_approval(task)
    if task.is_settled and task.run_id:
        wake_runs_waiting_on(task.id)


def revise_task(*, actor: Actor, task: Task, because: str, **values: Any) -> None:
    """What would run has changed, so earlier signatures and open cards no longer count."""
    change_task(task, revision=task.revision + 1, signatures=[], **values)
    record_event(actor=actor, subject=task, verb="revised", revision=task.revision, because=because)
    refresh_item(task)


def revise_waiting(*, actor: Actor, tasks: QuerySet[Task], because: str) -> None:
    waiting = tasks.filter(status__in=WAITING_STATUSES).order_by("id")
    for task in waiting.select_for_update(no_key=True, of=["self"]):
        revise_task(actor=actor, task=task, because=because)


def refresh_item(task: Task) -> None:
    if task.status == TaskStatus.AWAITING_APPROVAL:
        revise_items(brain=task.brain, source_id=task.reference, **_shown_of(task))


def require_waiting(task: Task, *, revision: int | None = None) -> None:
    """Refuse if someone got there first, or the task is no longer what the caller saw."""
    if not task.is_waiting:
        raise Conflict(status_sentence(task))
    if revision is not None and revision != task.revision:
        raise Conflict(
            f"Task {task.reference} has changed: it is at revision {task.revision}, "
            f"not {revision}. Read it again before you decide."
        )


def status_sentence(task: Task) -> str:
    if task.decision:
        return (
            f"Task {task.reference} was already {task.decision} by {task.decided_by}, "
            f"and is {task.status}."
        )
    return f"Task {task.reference} is already {task.status}."


def _ask_for_approval(task: Task) -> None:
    raise_item(
        brain=task.brain,
        kind=ItemKind.WAITPOINT,
        source_id=task.reference,
        title=task.entry.title,
        sender_name=task.workflow_code or task.entry.source or task.brain.name,
        member=task.assignee,
        attention_class=AttentionClass.DECISION,
        **_shown_of(task),
    )


def _shown_of(task: Task) -> dict[str, Any]:
    instructions = f"**Instructions**\n\n{task.action}\n\n---\n\n" if task.action else ""
    return {
        "body": instructions + task.entry.body,
        "payload": {
            "type": "task",
            "task_id": str(task.id),
            "entry_reference": task.entry.reference,
            "workflow_code": task.workflow_code or None,
            "revision": task.revision,
            "reason": task.reason,
            "signed_by": signer_names(task.signatures),
        },
    }
