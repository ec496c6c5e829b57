"""Adding, editing and assigning tasks."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Brain, Member
from accounts.permissions import Permission
from approvals.models import ApprovalRequest, RequestType
from approvals.operations.assigning import assignee_named, hand_over
from approvals.operations.requests import record_request_event
from approvals.policy import policy_for
from core import limits
from core.errors import Conflict, Invalid, NotFound
from core.text import checked_text
from core.transactions import atomically
from core.unset import UNSET, Unset
from core.wakeups import announce
from inbox.models import SETTLED_STATUSES, Entry, Task, TaskStatus
from inbox.operations.changes import (
    change_task,
    require_waiting,
    revise_task,
    revise_waiting,
    status_sentence,
)
from workflows.models import Workflow
from workflows.queries.workflows import active_workflows, find_workflow

ROUTE_JOB = "route task"
_TASK_WORKFLOW_TYPES = ("RUNNABLE", "TRIGGERED", "TOOL")


@atomically
def add_task(
    *,
    actor: Actor,
    entry: Entry,
    workflow_code: str | None = None,
    action: str = "",
    assigned_to: str | None = None,
) -> Task:
    actor.require(Permission.TRIAGE)
    return create_task(
        actor=actor,
        entry=entry.locked(),
        workflow=_workflow_for_task(actor.within(entry.brain), workflow_code),
        action=_checked_action(action),
        assignee=assignee_named(actor, assigned_to, field="assigned_to"),
    )


def create_task(
    *,
    actor: Actor,
    entry: Entry,
    workflow: Workflow | None = None,
    action: str = "",
    assignee: Member | None = None,
    authors: Iterable[str] = (),
    retry_of: Task | None = None,
) -> Task:
    """Part of an operation that has checked the actor and locked the entry. It is routed next."""
    request = ApprovalRequest(
        brain_id=entry.brain_id,
        type=RequestType.TASK,
        title=entry.title,
        requested_by=actor.name,
        tool=workflow.code if workflow else "",
        assignee=assignee,
        authors=sorted({*authors, *entry.authors, *actor.cause.trees}),
    ).insert()
    task = Task(
        id=request.id,
        reference=request.reference,
        created_at=request.created_at,
        request=request,
        brain_id=entry.brain_id,
        entry=entry,
        workflow=workflow,
        action=action,
        retry_of=retry_of,
        hops=actor.cause.hops + 1,
        unrouted_since=timezone.now(),
    ).insert()
    record_request_event(request, actor=actor, verb="added", to=assignee and assignee.email)
    announce("work", ROUTE_JOB)
    return task


@atomically
def edit_task(
    *,
    actor: Actor,
    task: Task,
    action: str | None = None,
    workflow_code: str | Unset | None = UNSET,
    revision: int | None = None,
) -> Task:
    """Change what a waiting task would run. Its assignee may change the instructions."""
    task = task.locked()
    policy_for(task.request).require_say(actor)
    values: dict[str, Any] = {}
    if action is not None and action != task.action:
        values["action"] = _checked_action(action)
    if workflow_code is not UNSET and (workflow_code or "") != task.workflow_code:
        actor.require(Permission.TRIAGE)
        values["workflow"] = _workflow_for_task(actor.within(task.brain), workflow_code)
    if values:
        require_waiting(task, revision=revision)
        after = {"instructions": values.get("action", task.action), "to": action}
        if "workflow" in values:
            after |= {"workflow": workflow_code, "workflow_was": task.workflow_code}
        record_request_event(task.request, actor=actor, verb="edited", was=task.action, **after)
        revise_task(
            actor=actor,
            task=task,
            because=f"its {' and '.join(values)} changed",
            edited=actor.is_person,
            **values,
        )
    return task


@atomically
def assign_task(*, actor: Actor, task: Task, email: str | None, field: str = "email") -> Task:
    """No email puts it back in the queue."""
    assignee = assignee_named(actor, email, field=field)
    task = task.locked()
    if assignee != task.assignee:
        if task.is_settled:
            raise Conflict(status_sentence(task))
        hand_over(task.request, actor=actor, assignee=assignee)
        change_task(task)
    return task


@atomically
def retry_task(*, actor: Actor, task: Task) -> Task:
    """A new task for the same work, which needs the same approval. The old one stays as it was."""
    entry, task = task.entry.locked(), task.locked()
    policy_for(task.request).require_say(actor)
    if task.status != TaskStatus.FAILED:
        raise Conflict(f"Only a failed task can be retried; {task.reference} is {task.status}.")
    if earlier := Task.objects.filter(retry_of=task).first():
        raise Conflict(f"Task {task.reference} was already retried, as {earlier.reference}.")
    retry = create_task(
        actor=actor,
        entry=entry,
        workflow=task.workflow,
        action=task.action,
        assignee=task.assignee if task.assignee and task.assignee.is_active else None,
        authors=task.request.authors,
        retry_of=task,
    )
    record_request_event(task.request, actor=actor, verb="retried", to=retry.reference)
    return retry


def note_workflows_changed(*, actor: Actor, brain: Brain, codes: Iterable[str]) -> None:
    tasks = Task.objects.filter(brain=brain, workflow__code__in=list(codes))
    revise_waiting(actor=actor, tasks=tasks, because="its workflow changed")


def release_tasks_of(*, actor: Actor, member: Member) -> None:
    """Return a departing member's open tasks to the queue."""
    open_tasks = Task.objects.filter(request__assignee=member).exclude(status__in=SETTLED_STATUSES)
    for task in open_tasks.select_related("request").select_for_update(no_key=True).order_by("id"):
        hand_over(task.request, actor=actor, assignee=None)


def workflows_for_tasks(actor: Actor) -> QuerySet[Workflow]:
    return active_workflows(actor).filter(is_external=False, type__in=_TASK_WORKFLOW_TYPES)


def _workflow_for_task(actor: Actor, code: str | None) -> Workflow | None:
    if not code:
        return None
    try:
        workflow = find_workflow(actor, code.strip())
    except NotFound as missing:
        raise Invalid(missing.message, field="workflow_code") from None
    if workflow.retired_at or workflow.is_external or workflow.type not in _TASK_WORKFLOW_TYPES:
        raise Invalid(f"{workflow.code} is not a workflow that can run.", field="workflow_code")
    return workflow


def _checked_action(action: str) -> str:
    return checked_text(action, field="action", limit=limits.MEBIBYTE)
