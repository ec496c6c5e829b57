"""What every change to a task involves: its row, its request and its listeners."""

from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from accounts.actor import Actor
from approvals.operations.items import locked_item_of
from approvals.operations.requests import record_request_event, require_revision, revise_request
from core.errors import Conflict
from core.wakeups import announce
from feed.models import AttentionClass, ItemKind
from feed.operations.items import raise_item, reword_items
from inbox.models import WAITING_STATUSES, Task, TaskStatus


def change_task(task: Task, **values: Any) -> None:
    task.change(**values, updated_at=timezone.now())
    announce(f"task:{task.id}")


def move_task(task: Task, to: TaskStatus, **values: Any) -> None:
    change_task(task, status=to, unrouted_since=None, **values)


def ask_for_approval(*, actor: Actor, task: Task, reason: str) -> None:
    """Put a locked, pending task in the feed."""
    move_task(task, TaskStatus.AWAITING_APPROVAL, reason=reason)
    record_request_event(task.request, actor=actor, verb="held", reason=reason)
    item = raise_item(
        brain=task.brain,
        kind=ItemKind.WAITPOINT,
        source_id=task.reference,
        title=task.entry.title,
        sender_name=task.workflow_code or task.entry.source or task.brain.name,
        member=task.assignee,
        attention_class=AttentionClass.DECISION,
        **_shown_of(task),
    )
    task.request.change(item=item)


def revise_task(
    *, actor: Actor, task: Task, because: str, edited: bool = False, **values: Any
) -> None:
    """What a locked task would run has changed. `edited` says that a person changed it."""
    change_task(task, expert_opinion="", **values)
    edited = edited or task.request.edited
    revise_request(task.request, actor=actor, tool=task.workflow_code, edited=edited)
    record_request_event(task.request, actor=actor, verb="revised", because=because)
    if item := locked_item_of(task.request):
        reword_items(item, **_shown_of(task))


def revise_waiting(*, actor: Actor, tasks: QuerySet[Task], because: str) -> None:
    waiting = tasks.filter(status__in=WAITING_STATUSES).select_related("request").order_by("id")
    for task in waiting.select_for_update(no_key=True, of=["self", "request"]):
        revise_task(actor=actor, task=task, because=because)


def require_waiting(task: Task, *, revision: int | None = None) -> None:
    """Refuse if someone got there first, or the caller names a revision that has passed."""
    if not task.is_waiting:
        raise Conflict(status_sentence(task))
    if revision is not None:
        require_revision(task.request, revision)


def status_sentence(task: Task) -> str:
    if task.decision:
        return (
            f"Task {task.reference} was already {task.decision} by {task.decided_by}, "
            f"and is {task.status}."
        )
    return f"Task {task.reference} is already {task.status}."


def _shown_of(task: Task) -> dict[str, Any]:
    instructions = f"**Instructions**\n\n{task.action}\n\n---\n\n" if task.action else ""
    return {
        "body": instructions + task.entry.body,
        "payload": {
            "type": "task",
            "task_id": str(task.id),
            "entry_reference": task.entry.reference,
            "workflow_code": task.workflow_code or None,
            "reason": task.reason,
        },
    }
