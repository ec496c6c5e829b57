from typing import Any

from django.db.models import TextField
from django.db.models.functions import Cast
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from api.execution.previews import RESPONSE_PREVIEW, PreviewSerializer, WholeResponseSerializer
from api.execution.telemetry import TelemetrySerializer
from api.execution.view import ExecutionViewSet
from api.fields import Incomplete, Text, TextOrNull, optional_text
from api.filters import FilterBackend
from api.idempotency import takes_idempotency_key
from api.serializers import OptionsSerializer, RowSerializer
from api.views import ListRowsMixin
from engine.runs.evals import start_eval
from engine.runs.recording import record_run
from grading.operations import grade_run
from traces.queries.telemetry import telemetry_of
from workflows.filters import RunFilter
from workflows.models import Band, Run, RunStatus
from workflows.queries.runs import find_run


@extend_schema_field(
    {"type": ["string", "integer"], "description": "The agent's. A new one marks the chart."}
)
class VersionName(Text):
    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(str(data) if type(data) is int else data)


class RecordedRunSerializer(OptionsSerializer):
    workflowCode = Text(source="workflow_code", help_text="Created if it is new.")
    status = optional_text(help_text="Completed, the default, or Failed.")
    input = optional_text(source="message")
    response = optional_text()
    error = optional_text()
    version = VersionName(required=False, allow_null=True)
    createdAt = serializers.DateTimeField(source="created_at", required=False, allow_null=True)


@extend_schema_field({"type": ["integer", "string"], "minimum": 0, "maximum": 100})
class GradeAsSent(serializers.Field[object, object, object, Any]):
    def to_internal_value(self, data: object) -> object:
        return data


class GradingSerializer(OptionsSerializer):
    grading = GradeAsSent(source="grade")
    inboxEntryReference = optional_text(source="entry_reference")
    reason = optional_text()


class EvalChoiceSerializer(OptionsSerializer):
    workflowCode = optional_text(source="code", help_text="The eval, if several apply.")


class BaseRunSerializer(RowSerializer):
    id = serializers.UUIDField()
    reference = Text()
    traceId = Text(source="trace_id", allow_null=True)
    workflowCode = Text(source="workflow.code")
    version = TextOrNull()
    status = serializers.ChoiceField(RunStatus.values)
    grading = serializers.IntegerField(source="headline.value", allow_null=True)
    band = serializers.ChoiceField(Band.values, source="headline.band", allow_null=True)
    inboxEntryReference = TextOrNull(source="headline.entry_reference")
    createdAt = serializers.DateTimeField(source="created_at")


class RunSummarySerializer(BaseRunSerializer, PreviewSerializer):
    incomplete = Incomplete(source="notes_as_text")


class RunSerializer(BaseRunSerializer, WholeResponseSerializer):
    incomplete = Incomplete(source="notes")
    error = TextOrNull()
    notes = serializers.ListField(child=Text())
    completedAt = serializers.DateTimeField(source="completed_at", allow_null=True)


@extend_schema_view(
    list=extend_schema(operation_id="list_runs"),
    retrieve=extend_schema(summary="Read a run, by id, reference or trace id"),
)
class RunViewSet(ListRowsMixin, RetrieveModelMixin, ExecutionViewSet):
    # Decoding each row's notes, only to look for one of them, would be a tenth of the work.
    queryset = Run.objects.annotate(
        start_of_response=RESPONSE_PREVIEW, notes_as_text=Cast("notes", TextField())
    )
    lookup_url_kwarg = "run"
    filter_backends = [FilterBackend]
    filterset_class = RunFilter
    serializer_class = RunSerializer
    row_serializer_class = RunSummarySerializer
    body_serializers = {
        "create": RecordedRunSerializer,
        "grading": GradingSerializer,
        "eval": EvalChoiceSerializer,
    }
    needs = {
        "create": [Permission.REPORT],
        "grading": [Permission.GRADE],
        "eval": [Permission.GRADE],
    }
    receipt_fields = ("id", "reference", "status", "grading", "band", "createdAt")

    def get_object(self) -> Run:
        return find_run(self.actor, self.kwargs["run"])

    @takes_idempotency_key
    def create(self, request: Request) -> Response:
        """Record a run that happened elsewhere."""
        given = self.validated_body()
        return self.create_once(lambda: record_run(actor=self.actor, **given))

    @action(["put"], detail=True)
    def grading(self, request: Request, run: str) -> Response:
        """Set a run's grade."""
        return self.answer(grade_run(actor=self.actor, run_name=run, **self.validated_body()))

    @takes_idempotency_key
    @extend_schema(responses={202: RunSerializer})
    @action(["post"], detail=True)
    def eval(self, request: Request, run: str) -> Response:
        """Start an eval of a run."""
        subject, given = self.get_object(), self.validated_body()
        return self.create_once(lambda: start_eval(actor=self.actor, run=subject, **given), 202)

    @action(detail=True, serializer_class=TelemetrySerializer)
    def telemetry(self, request: Request, run: str) -> Response:
        """Read a run's messages, tokens and cost."""
        return self.answer(telemetry_of(self.get_object()))
