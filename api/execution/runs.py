from collections.abc import Container
from typing import Any

from django.db.models import TextField
from django.db.models.functions import Cast
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.bodies import Options, Shape, Text, optional_text
from api.execution.previews import RESPONSE_PREVIEW, previewed, whole
from api.execution.view import ExecutionView
from api.idempotency import IDEMPOTENCY_KEY
from api.lists import Listing, list_parameters
from engine.runs.evals import start_eval
from engine.runs.recording import record_run
from grading.operations import grade_run
from workflows.filters import RunFilter
from workflows.models import HEADLINE_VALUES, INCOMPLETE, Band, Run, RunStatus
from workflows.queries.runs import find_run

_LISTED = (
    *("id", "reference", "workflow__code", "status", "version", "trace_id", "start_of_response"),
    *("grading", "band", "grading_entry_reference", "created_at", "notes_as_text"),
)
_LISTING = Listing(
    Run,
    RunFilter,
    # Decoding each row's notes, only to look for one of them, would be a tenth of the work.
    lambda runs: runs.annotate(
        **HEADLINE_VALUES,
        start_of_response=RESPONSE_PREVIEW,
        notes_as_text=Cast("notes", TextField()),
    ).values_list(*_LISTED, named=True),
)


@extend_schema_field(
    {"type": ["string", "integer"], "description": "The agent's. A new one marks the chart."}
)
class VersionName(Text):
    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(str(data) if type(data) is int else data)


class RecordedRun(Options):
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


class Grading(Options):
    grading = GradeAsSent(source="grade")
    inboxEntryReference = optional_text(source="entry_reference")
    reason = optional_text()


class EvalChoice(Options):
    workflowCode = optional_text(source="code", help_text="The eval, if several apply.")


class RunSummary(Shape):
    id = serializers.UUIDField()
    reference = Text()
    traceId = Text(allow_null=True)
    workflowCode = Text()
    version = Text(allow_null=True)
    status = serializers.ChoiceField(RunStatus.values)
    incomplete = serializers.BooleanField(help_text="A trace whose root span has not arrived.")
    response = Text(allow_null=True)
    responseTruncated = serializers.BooleanField(help_text="Only ever true in a list.")
    grading = serializers.IntegerField(allow_null=True)
    band = serializers.ChoiceField(Band.values, allow_null=True)
    inboxEntryReference = Text(allow_null=True)
    createdAt = serializers.DateTimeField()


class RunShape(RunSummary):
    error = Text(allow_null=True)
    notes = serializers.ListField(child=Text())
    completedAt = serializers.DateTimeField(allow_null=True)


class RunsView(ExecutionView):
    @extend_schema(
        operation_id="list_runs",
        summary="List runs",
        parameters=list_parameters(RunFilter),
        responses=RunSummary(many=True),
    )
    def get(self, request: Request) -> Response:
        return _LISTING.response(request, self.actor, _listed)

    @extend_schema(
        summary="Record a run that happened elsewhere",
        parameters=[IDEMPOTENCY_KEY],
        request=RecordedRun,
        responses={201: RunShape},
    )
    def post(self, request: Request) -> Response:
        given = RecordedRun.read(request.data)
        return self.create_once(lambda: _whole(record_run(actor=self.actor, **given)))


class RunView(ExecutionView):
    @extend_schema(summary="Read a run, by id, reference or trace id", responses=RunShape)
    def get(self, request: Request, run: str) -> Response:
        return Response(_whole(find_run(self.actor, run)))


class GradingView(ExecutionView):
    @extend_schema(summary="Set a run's grade", request=Grading, responses=RunShape)
    def put(self, request: Request, run: str) -> Response:
        given = Grading.read(request.data)
        return Response(_whole(grade_run(actor=self.actor, run_name=run, **given)))


class EvalView(ExecutionView):
    @extend_schema(
        summary="Start an eval of a run",
        parameters=[IDEMPOTENCY_KEY],
        request=EvalChoice,
        responses={202: RunShape},
    )
    def post(self, request: Request, run: str) -> Response:
        subject = find_run(self.actor, run)
        given = EvalChoice.read(request.data)
        return self.create_once(
            lambda: _whole(start_eval(actor=self.actor, run=subject, **given)), status=202
        )


def _summary(run: Any, workflow_code: str, notes: Container[str]) -> dict[str, object]:
    return {
        "id": run.id,
        "reference": run.reference,
        "traceId": run.trace_id,
        "workflowCode": workflow_code,
        "version": run.version or None,
        "status": run.status,
        "incomplete": INCOMPLETE in notes,
        "grading": run.grading,
        "band": run.band,
        "inboxEntryReference": run.grading_entry_reference or None,
        "createdAt": run.created_at,
    }


def _listed(row: Any) -> dict[str, object]:
    return _summary(row, row.workflow__code, row.notes_as_text) | previewed(row.start_of_response)


def _whole(run: Run) -> dict[str, object]:
    details = {"error": run.error or None, "notes": run.notes, "completedAt": run.completed_at}
    return _summary(run, run.workflow.code, run.notes) | whole(run.response) | details


urlpatterns = [
    path("runs", RunsView.as_view()),
    path("runs/<str:run>", RunView.as_view()),
    path("runs/<str:run>/grading", GradingView.as_view()),
    path("runs/<str:run>/eval", EvalView.as_view()),
]
