from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.bodies import Body, Shape, Text, optional_text, whole_number
from api.execution.view import ExecutionView
from api.idempotency import IDEMPOTENCY_KEY
from core.errors import Invalid
from engine.runs.starting import request_run
from grading.effects import CAVEAT, Effect, Verdict, change_effects
from grading.queries import MOST_DAYS, daily_grades
from inbox.queries import open_task_counts
from workflows.days import span_of_days
from workflows.queries.workflows import active_workflows, find_workflow


class RunRequest(Body):
    inputMessage = optional_text(source="message")
    variables = serializers.DictField(child=Text(), required=False, allow_null=True)
    callbackUrl = optional_text(source="callback_url")
    caller_jwt = optional_text()
    entityId = optional_text(help_text="Unsupported: must be null.")
    unitOfWorkId = optional_text(help_text="Unsupported: must be null.")

    @classmethod
    def read(cls, data: object) -> dict[str, Any]:
        """Keyword arguments for `request_run`."""
        given = {name: value for name, value in super().read(data).items() if value}
        for name in given.keys() & {"entityId", "unitOfWorkId"}:
            raise Invalid("Entities and units of work are not supported.", field=name)
        return given


class QueuedRun(Shape):
    runId = serializers.UUIDField()
    reference = Text()
    status = serializers.ChoiceField(["queued"])


class WorkflowShape(Shape):
    name = Text()
    code = Text()
    version = serializers.IntegerField()
    description = Text(allow_null=True)
    type = Text(allow_null=True, help_text="Null for an agent that runs elsewhere.")
    pendingTasks = serializers.IntegerField()


class PointShape(Shape):
    date = serializers.DateField()
    average = serializers.FloatField()
    graded = serializers.IntegerField()
    runs = serializers.IntegerField()


class ChangeShape(Shape):
    version = Text()
    at = serializers.DateTimeField()
    before = serializers.FloatField(allow_null=True)
    after = serializers.FloatField(allow_null=True)
    countBefore = serializers.IntegerField()
    countAfter = serializers.IntegerField()
    low = serializers.FloatField(allow_null=True, help_text="Of the difference's 95% interval.")
    high = serializers.FloatField(allow_null=True)
    verdict = serializers.ChoiceField(list(Verdict), help_text=CAVEAT)


class TrendShape(Shape):
    timezone = Text()
    points = PointShape(many=True)
    changes = ChangeShape(many=True)


class WorkflowsView(ExecutionView):
    @extend_schema(summary="List workflows by name", responses=WorkflowShape(many=True))
    def get(self, request: Request) -> Response:
        open_tasks = open_task_counts(self.actor)
        return Response(
            [
                {
                    "name": workflow.name,
                    "code": workflow.code,
                    "version": workflow.version,
                    "description": workflow.description or None,
                    "type": workflow.type or None,
                    "pendingTasks": open_tasks.get(workflow.id, 0),
                }
                for workflow in active_workflows(self.actor)
            ]
        )


class RunAsyncView(ExecutionView):
    @extend_schema(
        summary="Queue a run of a RUNNABLE workflow",
        parameters=[IDEMPOTENCY_KEY],
        request=RunRequest,
        responses={202: QueuedRun},
    )
    def post(self, request: Request, code: str) -> Response:
        given = RunRequest.read(request.data)

        def queue() -> dict[str, object]:
            run = request_run(actor=self.actor, code=code, **given)
            return {"runId": run.id, "reference": run.reference, "status": "queued"}

        return self.create_once(queue, status=202)


class TrendView(ExecutionView):
    @extend_schema(
        summary="Read the daily average grade, and what each change did to it",
        parameters=[
            OpenApiParameter("days", {"type": "integer", "minimum": 1, "maximum": MOST_DAYS})
        ],
        responses=TrendShape,
    )
    def get(self, request: Request, code: str) -> Response:
        days = whole_number(request.query_params, "days", default=90, most=MOST_DAYS)
        workflow = find_workflow(self.actor, code)
        trend = daily_grades(workflow, days=days)
        start, _ = span_of_days(trend.first_day, trend.last_day, workflow.brain.zone)
        changes = [_describe_effect(effect) for effect in change_effects(workflow, start)]
        return Response({"timezone": trend.timezone, "points": trend.points, "changes": changes})


def _describe_effect(effect: Effect) -> dict[str, object]:
    means = {"before": effect.before, "after": effect.after, "low": effect.low, "high": effect.high}
    return {
        "version": effect.change.version,
        "at": effect.change.at,
        **{name: None if mean is None else round(mean, 2) for name, mean in means.items()},
        "countBefore": effect.count_before,
        "countAfter": effect.count_after,
        "verdict": effect.verdict,
    }


urlpatterns = [
    path("workflows", WorkflowsView.as_view()),
    path("workflows/<path:code>/run/async", RunAsyncView.as_view()),
    path("workflows/<path:code>/grading", TrendView.as_view()),
]
