from typing import Any, Literal

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from api.execution.chat import narrated, refused, streams_a_turn, turn_once
from api.execution.view import ExecutionViewSet
from api.fields import Text, TextOrNull, optional_text, whole_number
from api.idempotency import takes_idempotency_key
from api.serializers import BodySerializer, Serializer
from core.errors import Conflict, Forbidden, Invalid, NotFound
from core.streams import event_stream
from engine.runs.starting import request_run
from grading.effects import CAVEAT, Verdict, change_effects
from grading.queries import MOST_DAYS, daily_grades
from inbox.queries import open_task_counts
from runner.chat import start_chat
from workflows.days import span_of_days
from workflows.models import Run, Workflow
from workflows.queries.workflows import active_workflows, find_workflow

_DAYS = OpenApiParameter("days", {"type": "integer", "minimum": 1, "maximum": MOST_DAYS})


class RunRequestSerializer(BodySerializer):
    inputMessage = optional_text(source="message")
    variables = serializers.DictField(child=Text(), required=False, allow_null=True)
    callbackUrl = optional_text(source="callback_url")
    caller_jwt = optional_text()
    entityId = optional_text(help_text="Unsupported: must be null.")
    unitOfWorkId = optional_text(help_text="Unsupported: must be null.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in attrs.items() if value}
        for name in given.keys() & {"entityId", "unitOfWorkId"}:
            raise Invalid("Entities and units of work are not supported.", field=name)
        return given


class QueuedRunSerializer(Serializer):
    runId = serializers.UUIDField(source="id")
    reference = Text()
    status = serializers.SerializerMethodField()

    def get_status(self, run: Run) -> Literal["queued"]:
        return "queued"


class WorkflowSerializer(Serializer):
    name = Text()
    code = Text()
    version = serializers.IntegerField()
    description = TextOrNull()
    type = TextOrNull(help_text="Null for an agent that runs elsewhere.")
    pendingTasks = serializers.SerializerMethodField("get_pending_tasks")

    def get_pending_tasks(self, workflow: Workflow) -> int:
        return int(self.context["open_tasks"].get(workflow.id, 0))


class PointSerializer(Serializer):
    date = serializers.DateField()
    average = serializers.FloatField()
    graded = serializers.IntegerField()
    runs = serializers.IntegerField()


class Mean(serializers.FloatField):
    def to_representation(self, value: Any) -> Any:
        return round(value, 2)


class ChangeSerializer(Serializer):
    version = Text(source="change.version")
    at = serializers.DateTimeField(source="change.at")
    before = Mean(allow_null=True)
    after = Mean(allow_null=True)
    low = Mean(allow_null=True, help_text="Of the difference's 95% interval.")
    high = Mean(allow_null=True)
    countBefore = serializers.IntegerField(source="count_before")
    countAfter = serializers.IntegerField(source="count_after")
    verdict = serializers.ChoiceField(list(Verdict), help_text=CAVEAT)


class TrendSerializer(Serializer):
    timezone = Text(source="trend.timezone")
    points = PointSerializer(source="trend.points", many=True)
    changes = ChangeSerializer(many=True)


class WorkflowViewSet(ExecutionViewSet):
    lookup_url_kwarg = "code"
    lookup_value_converter = "path"
    pagination_class = None
    serializer_class = WorkflowSerializer
    query_parameters = {"grading": [_DAYS]}
    body_serializers = {"run_async": RunRequestSerializer, "run_sync": RunRequestSerializer}
    needs = dict.fromkeys(("run_async", "run_sync"), (Permission.RUN,))

    def get_queryset(self) -> QuerySet[Workflow]:
        return active_workflows(self.actor)

    def list(self, request: Request) -> Response:
        """List workflows by name."""
        context = {"open_tasks": open_task_counts(self.actor)}
        return Response(self.get_serializer(self.get_queryset(), many=True, context=context).data)

    @takes_idempotency_key
    @extend_schema(responses={202: QueuedRunSerializer})
    @action(["post"], detail=True, url_path="run/async", serializer_class=QueuedRunSerializer)
    def run_async(self, request: Request, code: str) -> Response:
        """Queue a run of a RUNNABLE workflow."""
        given = self.validated_body()
        return self.create_once(lambda: request_run(actor=self.actor, code=code, **given), 202)

    @streams_a_turn
    @action(["post"], detail=True, url_path="run/sync")
    def run_sync(self, request: Request, code: str) -> StreamingHttpResponse:
        """Start a chat, and stream its turn."""
        given = self.validated_body()
        given.pop("callback_url", None)  # The stream itself says when the turn has ended.
        try:
            turn = turn_once(self, lambda: start_chat(actor=self.actor, code=code, **given))
        except (NotFound, Conflict, Forbidden) as refusal:
            return event_stream(refused(refusal.message))
        return event_stream(narrated(turn))

    @action(detail=True, serializer_class=TrendSerializer)
    def grading(self, request: Request, code: str) -> Response:
        """Read the daily average grade, and what each change did to it."""
        days = whole_number(request.query_params, "days", default=90, most=MOST_DAYS)
        workflow = find_workflow(self.actor, code)
        trend = daily_grades(workflow, days=days)
        start, _ = span_of_days(trend.first_day, trend.last_day, workflow.brain.zone)
        return self.answer({"trend": trend, "changes": change_effects(workflow, start)})
