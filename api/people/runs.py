from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from api.fields import Incomplete, Text, TextOrNull, whole_number
from api.filters import BRAIN, AcrossBrainsBackend
from api.pagination import RowsPagination
from api.people.view import PeopleViewSet
from api.serializers import RowSerializer, Serializer
from api.views import ListRowsMixin
from traces.queries.transcript import steps_of
from workflows.filters import RunFilter
from workflows.models import Band, Run, RunStatus
from workflows.queries.runs import find_run

_LAST_STEP = 999_999_999


class RunRowSerializer(RowSerializer):
    id = serializers.UUIDField()
    reference = Text()
    brain = Text(source="brain.slug")
    workflow_code = Text(source="workflow.code")
    status = serializers.ChoiceField(RunStatus.values)
    trace_id = Text(allow_null=True)
    incomplete = Incomplete(source="notes")
    grading = serializers.IntegerField(source="headline.value", allow_null=True)
    band = serializers.ChoiceField(Band.values, source="headline.band", allow_null=True)
    inbox_entry_reference = TextOrNull(source="headline.entry_reference")
    created_at = serializers.DateTimeField()


class RunInFullSerializer(RunRowSerializer):
    input = Text()
    response = Text()
    error = Text()


class StepSerializer(Serializer):
    role = Text()
    content = Text()
    tool_name = Text()
    tool_calls = serializers.ListField(child=serializers.DictField())
    is_error = serializers.BooleanField()


class StepPagination(RowsPagination):
    """By position, since an outside run's steps are made from its spans and are not rows."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        limit = self.get_limit(request)
        first = whole_number(request.query_params, "cursor", default=1, most=_LAST_STEP)
        steps = steps_of(queryset, offset=first - 1, limit=limit + 1)
        self.next_cursor = str(first + limit) if len(steps) > limit else None
        return steps[:limit]


@extend_schema_view(
    list=extend_schema(operation_id="list_organisation_runs"),
    retrieve=extend_schema(summary="Read a run, by id, reference or trace id"),
)
class RunViewSet(ListRowsMixin, RetrieveModelMixin, PeopleViewSet):
    queryset = Run.objects.all()
    lookup_url_kwarg = "run"
    filter_backends = [AcrossBrainsBackend]
    filterset_class = RunFilter
    query_parameters = {"list": [BRAIN]}
    paged_actions = ("list", "steps")
    serializer_class = RunInFullSerializer
    row_serializer_class = RunRowSerializer

    def get_object(self) -> Run:
        return find_run(self.actor, self.kwargs["run"])

    @extend_schema(operation_id="api_v1_runs_steps_retrieve", responses=StepSerializer(many=True))
    @action(detail=True, filter_backends=[], pagination_class=StepPagination)
    def steps(self, request: Request, run: str) -> Response:
        """Read a run's transcript, oldest step first."""
        steps = self.paginate_queryset(self.get_object())
        return self.get_paginated_response(StepSerializer(steps, many=True).data)
