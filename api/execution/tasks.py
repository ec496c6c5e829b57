from typing import Any
from uuid import UUID

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.mixins import RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from api.execution.previews import RESPONSE_PREVIEW, PreviewSerializer, WholeResponseSerializer
from api.execution.view import ExecutionViewSet
from api.fields import Text, TextOrNull, WholeNumber, optional_text
from api.filters import FilterBackend
from api.idempotency import takes_idempotency_key
from api.serializers import BodySerializer, RowSerializer
from api.views import ListRowsMixin, answer_later
from core.errors import Invalid, NotFound
from core.stopping import until_stopping
from core.threads import in_database
from engine.tasks import update_task
from inbox.filters import TaskFilter
from inbox.models import Task, TaskStatus
from inbox.operations.tasks import add_task
from inbox.polling import until_settled_or_parked
from inbox.queries import find_entry, find_task
from workflows.queries.releases import definition_of


class NewTaskSerializer(BodySerializer):
    workflowCode = optional_text(source="workflow_code")
    action = optional_text()
    assignedTo = optional_text(source="assigned_to", help_text="An active member's email.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return {name: text for name, text in attrs.items() if text}


class TaskChangeSerializer(NewTaskSerializer):
    status = Text(required=False, help_text="RUNNING approves; CANCELLED rejects or stops.")
    revision = WholeNumber(
        required=False, allow_null=True, help_text="Refuse the change if the task has moved on."
    )
    expertOpinion = optional_text(help_text="The approver's note.")
    reason = optional_text(help_text="Why it is cancelled.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        note = "\n\n".join(filter(None, [attrs.pop(k, "") for k in ("expertOpinion", "reason")]))
        if not attrs.keys() - {"revision"}:
            raise Invalid("Give at least one of status, action, workflowCode and assignedTo.")
        if "action" in attrs:
            attrs["action"] = attrs["action"] or ""
        return attrs | {"note": note}


class TriggerMode(TextOrNull):
    """Of the workflow with this code, in the live release of the key's brain."""

    def to_representation(self, value: str) -> Any:
        spec = definition_of(self.context["view"].brain.release_id).workflows.get(value)
        return spec and spec.trigger_mode


class BaseTaskSerializer(RowSerializer):
    id = serializers.UUIDField()
    reference = Text()
    entryId = serializers.UUIDField(source="entry_id")
    status = serializers.ChoiceField(TaskStatus.values)
    workflowCode = Text(source="workflow.code", allow_null=True)
    workflowTitle = Text(source="workflow.name", allow_null=True)
    triggerMode = TriggerMode(source="workflow.code")
    action = TextOrNull()
    expertOpinion = TextOrNull(source="expert_opinion")
    reason = TextOrNull(help_text="Why it waits, failed or was cancelled.")
    assignedTo = Text(source="request.assignee.user.email", allow_null=True)
    decidedBy = TextOrNull(source="request.decided_by")
    workflowRunId = serializers.UUIDField(source="run_id", allow_null=True)
    revision = serializers.IntegerField(source="request.revision")
    createdAt = serializers.DateTimeField(source="created_at")
    updatedAt = serializers.DateTimeField(source="updated_at")


class TaskSummarySerializer(BaseTaskSerializer, PreviewSerializer):
    pass


class TaskSerializer(BaseTaskSerializer, WholeResponseSerializer):
    pass


class TaskViewSet(ListRowsMixin, ExecutionViewSet):
    queryset = Task.objects.annotate(start_of_response=RESPONSE_PREVIEW)
    filter_backends = [FilterBackend]
    filterset_class = TaskFilter
    row_serializer_class = TaskSummarySerializer


@extend_schema_view(retrieve=extend_schema(operation_id="read_task"))
class EntryTaskViewSet(RetrieveModelMixin, ExecutionViewSet):
    lookup_url_kwarg = "task"
    serializer_class = TaskSerializer
    body_serializers = {"create": NewTaskSerializer, "partial_update": TaskChangeSerializer}
    needs = dict.fromkeys(("create", "partial_update"), (Permission.TRIAGE, Permission.READ))

    def get_object(self) -> Task:
        found = find_task(self.actor, self.kwargs["task"])
        if found.entry_id != find_entry(self.actor, self.kwargs["entry"]).id:
            raise NotFound(f"Task {found.reference} belongs to another entry.")
        return found

    @takes_idempotency_key
    def create(self, request: Request, entry: str) -> Response:
        """Add a task to an entry."""
        found, given = find_entry(self.actor, entry), self.validated_body()
        return self.create_once(lambda: add_task(actor=self.actor, entry=found, **given))

    def partial_update(self, request: Request, entry: str, task: str) -> HttpResponseBase:
        """Edit, assign, approve or cancel a task.

        An approval answers once the task settles or its run parks, or after 10 minutes.
        """
        before = self.get_object()
        after = update_task(actor=self.actor, task=before, **self.validated_body())
        if before.is_waiting and after.status == TaskStatus.RUNNING:
            return answer_later(lambda: self._once_settled(after.id))
        return self.answer(after)

    async def _once_settled(self, task_id: UUID) -> object:
        async with until_stopping():
            await until_settled_or_parked(task_id)
        return await in_database(lambda: self.get_serializer(find_task(self.actor, task_id)).data)
