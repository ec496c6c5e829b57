from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.events import timeline
from accounts.models import Event
from api.bodies import Body, Shape, Text
from api.people.pages import AcrossBrains, page_parameters, page_response, page_shape
from api.people.view import WORKSPACE, PeopleView
from inbox.filters import TaskFilter
from inbox.models import Task, TaskStatus
from inbox.operations.tasks import assign_task
from inbox.queries import find_task
from workflows.queries.releases import live_definition

_TASKS = AcrossBrains(Task, TaskFilter)
_LISTED = (
    *("id", "reference", "status", "request__revision", "run_id", "created_at", "brain__slug"),
    *("entry__reference", "entry__title", "workflow__code", "request__assignee__user__email"),
)


class Assignment(Body):
    email = Text(allow_null=True, help_text="A member's, or null for nobody.")


class TaskRow(Shape):
    id = serializers.UUIDField()
    reference = Text()
    brain = Text()
    status = serializers.ChoiceField(TaskStatus.values)
    revision = serializers.IntegerField()
    workflow_code = Text(allow_null=True)
    assigned_to = Text(allow_null=True)
    entry_reference = Text()
    entry_title = Text()
    run_id = serializers.UUIDField(allow_null=True)
    created_at = serializers.DateTimeField()


class TaskInFull(TaskRow):
    entry_body = Text()
    action = Text()
    tools = serializers.ListField(child=Text(), help_text="What its workflow may call.")
    reason = Text(help_text="Why it waits, was cancelled or failed.")
    response = Text()


class TaskEvent(Shape):
    id = serializers.UUIDField()
    created_at = serializers.DateTimeField()
    actor = Text()
    verb = Text()
    detail = serializers.DictField()


class TasksView(PeopleView):
    @extend_schema(
        operation_id="list_organisation_tasks",
        summary="List tasks",
        parameters=page_parameters(TaskFilter),
        responses=page_shape(TaskRow),
    )
    def get(self, request: Request) -> Response:
        tasks = _TASKS.page(request, self.actor)
        tasks = tasks.select_related("brain", "entry", "workflow", "request__assignee__user")
        return page_response(request, tasks.only(*_LISTED), _row)


class TaskView(PeopleView):
    @extend_schema(
        summary="Read a task, with what approving it would run",
        parameters=[WORKSPACE],
        responses=TaskInFull,
    )
    def get(self, request: Request, task: str) -> Response:
        return Response(_in_full(find_task(self.actor, task)))


class AssignView(PeopleView):
    @extend_schema(
        summary="Assign a task", parameters=[WORKSPACE], request=Assignment, responses=TaskRow
    )
    def post(self, request: Request, task: str) -> Response:
        given = Assignment.read(request.data)
        return Response(
            _row(assign_task(actor=self.actor, task=find_task(self.actor, task), **given))
        )


class EventsView(PeopleView):
    @extend_schema(
        summary="List what happened to a task",
        parameters=page_parameters(),
        responses=page_shape(TaskEvent),
    )
    def get(self, request: Request, task: str) -> Response:
        return page_response(request, timeline(self.actor, find_task(self.actor, task)), _event)


def _row(task: Task) -> dict[str, Any]:
    return {
        "id": task.id,
        "reference": task.reference,
        "brain": task.brain.slug,
        "status": task.status,
        "revision": task.revision,
        "workflow_code": task.workflow_code or None,
        "assigned_to": task.assignee.email if task.assignee else None,
        "entry_reference": task.entry.reference,
        "entry_title": task.entry.title,
        "run_id": task.run_id,
        "created_at": task.created_at,
    }


def _in_full(task: Task) -> dict[str, Any]:
    spec = live_definition(task.brain).workflows.get(task.workflow_code)
    return _row(task) | {
        "entry_body": task.entry.body,
        "action": task.action,
        "tools": spec.all_tools if spec else [],
        "reason": task.reason,
        "response": task.response,
    }


def _event(event: Event) -> dict[str, Any]:
    return {
        "id": event.id,
        "created_at": event.created_at,
        "actor": event.actor_name,
        "verb": event.verb,
        "detail": event.detail,
    }


urlpatterns = [
    path("tasks", TasksView.as_view()),
    path("tasks/<str:task>", TaskView.as_view()),
    path("tasks/<str:task>/assign", AssignView.as_view()),
    path("tasks/<str:task>/events", EventsView.as_view()),
]
