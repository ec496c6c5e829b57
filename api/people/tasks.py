from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.events import timeline
from api.fields import Text
from api.filters import BRAIN, AcrossBrainsBackend
from api.people.view import PeopleViewSet
from api.serializers import BodySerializer, RowSerializer, Serializer
from api.views import ListRowsMixin
from inbox.filters import TaskFilter
from inbox.models import Task, TaskStatus
from inbox.operations.tasks import assign_task
from inbox.queries import find_task
from workflows.queries.releases import live_definition


class AssignmentSerializer(BodySerializer):
    email = Text(allow_null=True, help_text="A member's, or null for nobody.")


class TaskRowSerializer(RowSerializer):
    id = serializers.UUIDField()
    reference = Text()
    brain = Text(source="brain.slug")
    status = serializers.ChoiceField(TaskStatus.values)
    revision = serializers.IntegerField(source="request.revision")
    workflow_code = Text(source="workflow.code", allow_null=True)
    assigned_to = Text(source="request.assignee.user.email", allow_null=True)
    entry_reference = Text(source="entry.reference")
    entry_title = Text(source="entry.title")
    run_id = serializers.UUIDField(allow_null=True)
    created_at = serializers.DateTimeField()


class TaskInFullSerializer(TaskRowSerializer):
    entry_body = Text(source="entry.body")
    action = Text()
    tools = serializers.SerializerMethodField(help_text="What its workflow may call.")
    reason = Text(help_text="Why it waits, was cancelled or failed.")
    response = Text()

    def get_tools(self, task: Task) -> list[str]:
        spec = live_definition(task.brain).workflows.get(task.workflow_code)
        return list(spec.all_tools) if spec else []


class EventSerializer(Serializer):
    id = serializers.UUIDField()
    created_at = serializers.DateTimeField()
    actor = Text(source="actor_name")
    verb = Text()
    detail = serializers.DictField()


@extend_schema_view(
    list=extend_schema(operation_id="list_organisation_tasks"),
    retrieve=extend_schema(summary="Read a task, with what approving it would run"),
)
class TaskViewSet(ListRowsMixin, RetrieveModelMixin, PeopleViewSet):
    queryset = Task.objects.all()
    lookup_url_kwarg = "task"
    filter_backends = [AcrossBrainsBackend]
    filterset_class = TaskFilter
    query_parameters = {"list": [BRAIN]}
    paged_actions = ("list", "events")
    serializer_class = TaskInFullSerializer
    row_serializer_class = TaskRowSerializer
    body_serializers = {"assign": AssignmentSerializer}

    def get_object(self) -> Task:
        return find_task(self.actor, self.kwargs["task"])

    @action(["post"], detail=True, serializer_class=TaskRowSerializer)
    def assign(self, request: Request, task: str) -> Response:
        """Assign a task."""
        given = self.validated_body()
        return self.answer(assign_task(actor=self.actor, task=self.get_object(), **given))

    @extend_schema(
        operation_id="api_v1_tasks_events_retrieve", responses=EventSerializer(many=True)
    )
    @action(detail=True, filter_backends=[])
    def events(self, request: Request, task: str) -> Response:
        """List what happened to a task."""
        events = self.paginate_queryset(timeline(self.actor, self.get_object()))
        return self.get_paginated_response(EventSerializer(events, many=True).data)
