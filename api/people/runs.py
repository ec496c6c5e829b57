from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.bodies import Shape, Text, whole_number
from api.people.pages import (
    AcrossBrains,
    limit_of,
    page_parameters,
    page_response,
    page_shape,
)
from api.people.view import WORKSPACE, PeopleView
from traces.queries.transcript import steps_of
from workflows.filters import RunFilter
from workflows.models import INCOMPLETE, Band, Run, RunStatus, Step
from workflows.queries.runs import find_run

_RUNS = AcrossBrains(Run, RunFilter)
_LISTED = (
    *("id", "reference", "status", "created_at"),
    *("headline__value", "headline__band", "headline__entry_reference"),
    *("brain__slug", "workflow__code", "trace_id", "notes"),
)
_LAST_STEP = 999_999_999


class RunRow(Shape):
    id = serializers.UUIDField()
    reference = Text()
    brain = Text()
    workflow_code = Text()
    status = serializers.ChoiceField(RunStatus.values)
    trace_id = Text(allow_null=True)
    incomplete = serializers.BooleanField(help_text="A trace whose root span has not arrived.")
    grading = serializers.IntegerField(allow_null=True)
    band = serializers.ChoiceField(Band.values, allow_null=True)
    inbox_entry_reference = Text(allow_null=True)
    created_at = serializers.DateTimeField()


class RunInFull(RunRow):
    input = Text()
    response = Text()
    error = Text()


class StepRow(Shape):
    role = Text()
    content = Text()
    tool_name = Text()
    tool_calls = serializers.ListField(child=serializers.DictField())
    is_error = serializers.BooleanField()


class RunsView(PeopleView):
    @extend_schema(
        operation_id="list_organisation_runs",
        summary="List runs",
        parameters=page_parameters(RunFilter),
        responses=page_shape(RunRow),
    )
    def get(self, request: Request) -> Response:
        runs = _RUNS.page(request, self.actor)
        return page_response(
            request, runs.select_related("brain", "workflow", "headline").only(*_LISTED), _row
        )


class RunView(PeopleView):
    @extend_schema(
        summary="Read a run, by id, reference or trace id",
        parameters=[WORKSPACE],
        responses=RunInFull,
    )
    def get(self, request: Request, run: str) -> Response:
        found = find_run(self.actor, run)
        texts = {"input": found.input, "response": found.response, "error": found.error}
        return Response(_row(found) | texts)


class StepsView(PeopleView):
    @extend_schema(
        summary="Read a run's transcript, oldest step first",
        parameters=page_parameters(),
        responses=page_shape(StepRow),
    )
    def get(self, request: Request, run: str) -> Response:
        limit = limit_of(request)
        first = whole_number(request.query_params, "cursor", default=1, most=_LAST_STEP)
        steps = steps_of(find_run(self.actor, run), offset=first - 1, limit=limit + 1)
        following = str(first + limit) if len(steps) > limit else None
        return Response({"rows": [_step(step) for step in steps[:limit]], "next_cursor": following})


def _row(run: Run) -> dict[str, Any]:
    return {
        "id": run.id,
        "reference": run.reference,
        "brain": run.brain.slug,
        "workflow_code": run.workflow.code,
        "status": run.status,
        "trace_id": run.trace_id,
        "incomplete": INCOMPLETE in run.notes,
        "grading": run.grading,
        "band": run.band,
        "inbox_entry_reference": run.grading_entry_reference or None,
        "created_at": run.created_at,
    }


def _step(step: Step) -> dict[str, Any]:
    return {name: getattr(step, name) for name in StepRow._declared_fields}


urlpatterns = [
    path("runs", RunsView.as_view()),
    path("runs/<str:run>", RunView.as_view()),
    path("runs/<str:run>/steps", StepsView.as_view()),
]
