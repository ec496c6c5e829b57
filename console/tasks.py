"""Every task of a brain, whether or not it ever needed a person."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import F
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern

from accounts.queries import active_members
from console.cards.views import CardPage
from console.columns import clipped, field_column, row_link, styled
from console.filters import select
from console.modeladmin import AdminPage, ConsoleAdmin, Rows
from console.site import site
from console.templatetags.console import status, when
from console.tenants import ConsoleRequest
from core.text import reveal
from inbox.filters import TaskFilter
from inbox.models import Task
from inbox.operations.tasks import workflows_for_tasks
from search.sources import TASKS

_RELATED = {"code": F("workflow__code"), "email": F("request__assignee__user__email")}


@admin.register(Task, site=site)
class TaskAdmin(ConsoleAdmin):
    """A task is added on its entry's page, and decided on its card."""

    section, title = "tasks", "Tasks"
    change_list_template = "console/tasks/list.html"
    list_display = (
        "task",
        field_column("status", "Status", "fit", status),
        field_column("code", "Workflow", "fit mono muted wide-only", clipped(28)),
        field_column("email", "Assigned to", "fit muted wide-only", clipped(28)),
        field_column("created_at", "Added", "fit muted wide-only", when),
    )
    filterset_class = TaskFilter
    list_filter = ("status", "workflow", "assigned_to")
    search_fields = TASKS.texts
    export_fields = {
        "reference": "reference",
        "entry": "entry_reference",
        "title": "title",
        "status": "status",
        "workflow": "code",
        "instructions": "action",
        "assigned_to": "email",
        "decision": "decision",
        "decided_by": "decided_by",
        "decided_at": "request.decided_at",
        "note": "expert_opinion",
        "reason": "reason",
        "run": "run_reference",
        "created_at": "created_at",
    }

    def get_urls(self) -> list[URLPattern]:
        return [*super().get_urls(), self.route("tasks/<name>/", TaskPage, "task")]

    def get_queryset(self, request: Any) -> Rows:
        tasks = super().get_queryset(request)
        return tasks.select_related("entry", "workflow", "request__assignee__user")

    def get_filter_controls(self, request: ConsoleRequest) -> dict[str, forms.Field]:
        actor = request.tenant.actor
        members = [(each.email, each.name) for each in active_members(actor.organisation_id)]
        return {
            "workflow": select(workflows_for_tasks(actor).values_list("code", "name")),
            "assigned_to": select([("me", "Me"), ("nobody", "Nobody"), *members], blank="Anyone"),
        }

    def for_list(self, rows: Rows) -> Any:
        return rows.annotate(title=Left("entry__title", 160), **_RELATED).values_list(
            "id", "reference", "created_at", "status", "title", *_RELATED, named=True
        )

    def for_export(self, rows: Rows) -> Any:
        """Whole records, since a task reads its decision from its request."""
        return (
            rows.select_related(None)
            .select_related("request")
            .defer("response")
            .annotate(
                entry_reference=F("entry__reference"),
                title=F("entry__title"),
                run_reference=F("run__reference"),
                **_RELATED,
            )
        )

    @styled("fill clip")
    @admin.display(description="Task")
    def task(self, task: Any) -> str:
        return row_link("task", task.reference, reveal(task.title))


class TaskPage(AdminPage, CardPage):
    def get(self, request: HttpRequest, name: str) -> HttpResponse:
        card, reference = self.card_of_task(self.record), self.record.reference
        return self.render(
            "console/tasks/detail.html", title=f"Task {reference}", card=card, card_name=reference
        )
