from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.bodies import Shape, Text
from api.execution.view import ExecutionView
from traces.queries.telemetry import telemetry_of
from workflows.models import RunStatus
from workflows.queries.runs import find_run


class SpanShape(Shape):
    spanId = Text()
    name = Text()
    startTime = serializers.DateTimeField()
    endTime = serializers.DateTimeField()
    attributes = serializers.DictField()


class TelemetryShape(Shape):
    runId = serializers.UUIDField()
    workflowId = serializers.UUIDField()
    entityId = Text(allow_null=True, help_text="Always null.")
    unitOfWorkId = Text(allow_null=True, help_text="Always null.")
    status = serializers.ChoiceField(RunStatus.values)
    error = Text(allow_null=True)
    notes = serializers.ListField(child=Text())
    createdAt = serializers.DateTimeField()
    completedAt = serializers.DateTimeField(allow_null=True)
    resource = serializers.DictField()
    totals = serializers.DictField()
    spans = SpanShape(many=True)


class TelemetryView(ExecutionView):
    @extend_schema(summary="Read a run's messages, tokens and cost", responses=TelemetryShape)
    def get(self, request: Request, run: str) -> Response:
        return Response(telemetry_of(find_run(self.actor, run)))


urlpatterns = [path("runs/<str:run>/telemetry", TelemetryView.as_view())]
