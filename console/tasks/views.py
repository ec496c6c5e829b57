from functools import reduce

from django import forms
from django.db.models import F, QuerySet
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse

from accounts.queries import active_members
from console.cards.views import CardPage
from console.exports import csv_download
from console.views import PAGE_SIZE, Page
from core.paging import page_of
from inbox.filters import TaskFilter
from inbox.models import Task, TaskStatus
from inbox.operations.tasks import workflows_for_tasks

_ALL = ("", "All")
_EXPORTED = {
    "reference": "reference",
    "entry": "entry__reference",
    "title": "entry__title",
    "status": "status",
    "workflow": "workflow__code",
    "instructions": "action",
    "assigned_to": "request__assignee__user__email",
    "decision": "decision",
    "decided_by": "decided_by",
    "decided_at": "request__decided_at",
    "note": "expert_opinion",
    "reason": "reason",
    "run": "run_reference",
    "created_at": "created_at",
}


class TaskFilterControls(forms.Form):
    status = forms.ChoiceField(required=False, choices=[_ALL, *TaskStatus.choices])
    workflow = forms.ChoiceField(required=False)
    assigned_to = forms.ChoiceField(required=False)


class FilteredTasks(Page):
    section = "tasks"

    def tasks(self) -> QuerySet[Task]:
        return TaskFilter(self.request.GET, actor=self.actor.within(self.brain)).matching()


class TaskList(FilteredTasks):
    def get(self, request: HttpRequest) -> HttpResponse:
        rows = self.tasks().values(
            *("id", "reference", "created_at", "status"),
            title=Left("entry__title", 160),
            workflow_code=F("workflow__code"),
            assigned_to=F("request__assignee__user__email"),
        )
        page = page_of(rows, limit=PAGE_SIZE, cursor=request.GET.get("cursor"))
        chosen = {name: request.GET.get(name) for name in TaskFilter.base_filters}
        return self.render(
            "console/tasks/list.html",
            title="Tasks",
            tasks=page.rows,
            next_cursor=page.next_cursor,
            filters=self._controls(),
            is_filtered=any(chosen.values()),
            export_url=self.url("export_tasks", **chosen),
        )

    def _controls(self) -> forms.Form:
        controls = TaskFilterControls(initial=self.request.GET.dict())
        workflows = workflows_for_tasks(self.actor).values_list("code", "name")
        members = [(each.email, each.name) for each in active_members(self.actor.organisation_id)]
        people = [("", "Anyone"), ("me", "Me"), ("nobody", "Nobody"), *members]
        controls.fields["workflow"].widget.choices = [_ALL, *workflows]
        controls.fields["assigned_to"].widget.choices = people
        return controls


class TaskExport(FilteredTasks):
    def get(self, request: HttpRequest) -> StreamingHttpResponse:
        rows = self.tasks().select_related("entry", "workflow", "request__assignee__user")
        rows = rows.defer("response", "entry__body").annotate(run_reference=F("run__reference"))
        return csv_download("tasks", rows, list(_EXPORTED), _cells)


def _cells(task: Task) -> list[object]:
    return [
        reduce(lambda record, name: record and getattr(record, name), path.split("__"), task)
        for path in _EXPORTED.values()
    ]


class TaskPage(CardPage):
    section = "tasks"

    def get(self, request: HttpRequest, name: str) -> HttpResponse:
        card = self.card_of_task(name)
        reference = card.task.reference if card.task else name
        return self.render(
            "console/tasks/detail.html", title=f"Task {reference}", card=card, card_name=reference
        )
