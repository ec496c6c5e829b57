"""Reads of entries and tasks."""

from uuid import UUID

from django.db.models import Count, QuerySet

from accounts.actor import Actor
from approvals.models import ApprovalRequest
from inbox.models import WAITING_STATUSES, Entry, Task, TaskStatus
from workflows.models import Origin, Run, Workflow
from workflows.queries.runs import outermost


def find_entry(actor: Actor, name: str | UUID) -> Entry:
    return Entry.objects.visible_to(actor).find(name)


def find_task(actor: Actor, name: str | UUID) -> Task:
    return (
        Task.objects.visible_to(actor)
        .select_related("workflow", "request__assignee__user")
        .find(name)
    )


def task_of(request: ApprovalRequest) -> Task | None:
    return request.task if request.is_task else None


def tasks_of(entry: Entry) -> QuerySet[Task]:
    """Oldest first."""
    return entry.tasks.select_related("workflow", "request__assignee__user").order_by(
        "created_at", "id"
    )


def task_behind(run: Run) -> Task | None:
    """The task that started the run, or the run that called it. Never that of its approver."""
    run = outermost(run)
    if run.origin != Origin.TASK:
        return None
    return Task.objects.select_related("entry", "request").filter(run=run).first()


def open_task_counts(actor: Actor) -> dict[UUID | None, int]:
    """By workflow id, the tasks that were neither completed nor cancelled."""
    statuses = [*WAITING_STATUSES, TaskStatus.RUNNING, TaskStatus.FAILED]
    # Asked by workflow, the counts come from one index and no task is read.
    workflows = Workflow.objects.visible_to(actor)
    tasks = Task.objects.filter(workflow__in=workflows, status__in=statuses)
    return dict(tasks.values_list("workflow").annotate(Count("workflow")))


def entry_context(entry: Entry) -> dict[str, str]:
    """The entry as prompts see it."""
    return {
        "reference": entry.reference,
        "date": f"{entry.created_at:%Y-%m-%d %H:%M:%S} UTC",
        "source": entry.source,
        "title": entry.title,
        "body": entry.body,
        "status": entry.status,
        "routingType": entry.routing_type,
    }


def task_context(task: Task) -> dict[str, str]:
    """The task as prompts see it."""
    return {
        "reference": task.reference,
        "action": task.action,
        "response": task.response,
        "status": task.status,
        "workflowCode": task.workflow_code,
        "expertOpinion": task.expert_opinion,
    }
