from typing import Any
from uuid import UUID

from django.db.models import F
from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Brain
from api.bodies import Body, Shape, Text, WholeNumber, optional_text
from api.execution.previews import RESPONSE_PREVIEW, previewed, whole
from api.execution.view import ExecutionView
from api.idempotency import IDEMPOTENCY_KEY
from api.lists import Listing, list_parameters
from api.views import answer_later
from core.errors import Invalid, NotFound
from core.threads import in_database
from engine.tasks import update_task
from inbox.filters import TaskFilter
from inbox.models import Task, TaskStatus
from inbox.operations.tasks import add_task
from inbox.polling import until_settled_or_parked
from inbox.queries import find_entry, find_task
from workflows.queries.releases import definition_of


class NewTask(Body):
    workflowCode = optional_text(source="workflow_code")
    action = optional_text()
    assignedTo = optional_text(source="assigned_to", help_text="An active member's email.")


class TaskChange(NewTask):
    status = Text(required=False, help_text="RUNNING approves; CANCELLED rejects or stops.")
    revision = WholeNumber(
        required=False, allow_null=True, help_text="Refuse the change if the task has moved on."
    )
    expertOpinion = optional_text(help_text="The approver's note.")
    reason = optional_text(help_text="Why it is cancelled.")


class TaskShape(Shape):
    id = serializers.UUIDField()
    reference = Text()
    entryId = serializers.UUIDField()
    status = serializers.ChoiceField(TaskStatus.values)
    workflowCode = Text(allow_null=True)
    workflowTitle = Text(allow_null=True)
    triggerMode = Text(allow_null=True)
    action = Text(allow_null=True)
    response = Text(allow_null=True)
    responseTruncated = serializers.BooleanField()
    expertOpinion = Text(allow_null=True)
    reason = Text(allow_null=True, help_text="Why it waits, failed or was cancelled.")
    assignedTo = Text(allow_null=True)
    decidedBy = Text(allow_null=True)
    workflowRunId = serializers.UUIDField(allow_null=True)
    revision = serializers.IntegerField()
    createdAt = serializers.DateTimeField()
    updatedAt = serializers.DateTimeField()


_LISTED = (
    *("id", "reference", "entry_id", "status", "action", "expert_opinion", "reason"),
    *("revision", "decided_by", "run_id", "created_at", "updated_at", "start_of_response"),
    *("workflow__code", "workflow__name", "request__assignee__user__email"),
)
_LISTING = Listing(
    Task,
    TaskFilter,
    lambda tasks: tasks.annotate(
        start_of_response=RESPONSE_PREVIEW,
        revision=F("request__revision"),
        decided_by=F("request__decided_by"),
    ).values_list(*_LISTED, named=True),
)


class TasksView(ExecutionView):
    @extend_schema(
        summary="List tasks across all entries",
        parameters=list_parameters(TaskFilter),
        responses=TaskShape(many=True),
    )
    def get(self, request: Request) -> Response:
        release_id = self.brain.release_id

        def listed(row: Any) -> dict[str, object]:
            workflow = _workflow(row.workflow__code, row.workflow__name, release_id)
            summary = _summary(row, row.request__assignee__user__email)
            return summary | workflow | previewed(row.start_of_response)

        return _LISTING.response(request, self.actor, listed)


class EntryTasksView(ExecutionView):
    @extend_schema(
        summary="Add a task to an entry",
        parameters=[IDEMPOTENCY_KEY],
        request=NewTask,
        responses={201: TaskShape},
    )
    def post(self, request: Request, entry: str) -> Response:
        found = find_entry(self.actor, entry)
        given = {key: text for key, text in NewTask.read(request.data).items() if text}
        return self.create_once(
            lambda: describe_task(add_task(actor=self.actor, entry=found, **given), self.brain)
        )


class TaskView(ExecutionView):
    @extend_schema(operation_id="read_task", summary="Read a task", responses=TaskShape)
    def get(self, request: Request, entry: str, task: str) -> Response:
        return Response(describe_task(self._find(entry, task), self.brain))

    @extend_schema(
        summary="Edit, assign, approve or cancel a task",
        description="An approval answers once the task settles or its run parks, "
        "or after 10 minutes.",
        request=TaskChange,
        responses=TaskShape,
    )
    def patch(self, request: Request, entry: str, task: str) -> HttpResponseBase:
        before = self._find(entry, task)
        given = TaskChange.read(request.data)
        note = "\n\n".join(filter(None, [given.pop(k, "") for k in ("expertOpinion", "reason")]))
        if not given.keys() - {"revision"}:
            raise Invalid("Give at least one of status, action, workflowCode and assignedTo.")
        if "action" in given:
            given["action"] = given["action"] or ""
        after = update_task(actor=self.actor, task=before, note=note, **given)
        if before.is_waiting and after.status == TaskStatus.RUNNING:
            return answer_later(lambda: self._once_settled(after.id))
        return Response(describe_task(after, self.brain))

    def _find(self, entry: str, task: str) -> Task:
        found = find_task(self.actor, task)
        if found.entry_id != find_entry(self.actor, entry).id:
            raise NotFound(f"Task {found.reference} belongs to another entry.")
        return found

    async def _once_settled(self, task_id: UUID) -> dict[str, object]:
        await until_settled_or_parked(task_id)
        return await in_database(lambda: describe_task(find_task(self.actor, task_id), self.brain))


def describe_task(task: Task, brain: Brain) -> dict[str, object]:
    code, name = (task.workflow.code, task.workflow.name) if task.workflow else (None, None)
    summary = _summary(task, task.assignee.email if task.assignee else None)
    return summary | _workflow(code, name, brain.release_id) | whole(task.response)


def _summary(task: Any, assigned_to: str | None) -> dict[str, object]:
    return {
        "id": task.id,
        "reference": task.reference,
        "entryId": task.entry_id,
        "status": task.status,
        "action": task.action or None,
        "expertOpinion": task.expert_opinion or None,
        "reason": task.reason or None,
        "assignedTo": assigned_to,
        "decidedBy": task.decided_by or None,
        "workflowRunId": task.run_id,
        "revision": task.revision,
        "createdAt": task.created_at,
        "updatedAt": task.updated_at,
    }


def _workflow(code: str | None, name: str | None, release_id: UUID | None) -> dict[str, object]:
    spec = definition_of(release_id).workflows.get(code or "")
    return {"workflowCode": code, "workflowTitle": name, "triggerMode": spec and spec.trigger_mode}


urlpatterns = [
    path("inbox/tasks", TasksView.as_view()),
    path("inbox/<str:entry>/tasks", EntryTasksView.as_view()),
    path("inbox/<str:entry>/tasks/<str:task>", TaskView.as_view()),
]
