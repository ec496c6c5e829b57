from typing import Any

from django import forms
from django.contrib import admin
from django.urls import URLPattern, register_converter
from django.utils.safestring import SafeString

from console.columns import template_column
from console.modeladmin import ConsoleAdmin, Rows
from console.site import site
from console.tenants import ConsoleRequest
from console.views import cleaned
from console.workflows import views
from console.workflows.codes import CodeConverter
from console.workflows.summaries import summaries_of
from core.paging import Page
from workflows.models import Workflow
from workflows.queries.workflows import find_workflow

register_converter(CodeConverter, "code")

_CHANGE = SafeString('<span title="The last 7 days against the 21 before">Change</span>')


class ListChoice(forms.Form):
    show = forms.ChoiceField(required=False, choices=[("worse", ""), ("retired", "")])
    cursor = forms.IntegerField(required=False, min_value=0)


@admin.register(Workflow, site=site)
class WorkflowAdmin(ConsoleAdmin):
    """Only a deploy changes a workflow. Each row of the list is a `WorkflowSummary`."""

    section, title = "workflows", "Workflows"
    change_list_template = "console/workflows/list.html"
    list_display = (
        template_column("console/columns/workflow.html", "Workflow", "fill"),
        template_column("console/columns/recent.html", "7 days", "fit"),
        template_column("console/columns/movement.html", _CHANGE, "fit wide-only"),
        template_column("console/columns/sparkline.html", "28 days", "fit"),
        template_column("console/columns/graded.html", "Graded", "number wide-only"),
    )
    search_fields = ("description", "name", "code")

    def get_urls(self) -> list[URLPattern]:
        return [
            *super().get_urls(),
            self.route("workflows/<code:name>/", views.Overview, "workflow"),
            self.route("workflows/<code:name>/runs/", views.Runs, "workflow_runs"),
            self.route("workflows/<code:name>/grading/", views.Grading, "workflow_grading"),
        ]

    def get_object(self, request: Any, object_id: str, from_field: Any = None) -> Any:
        """By its code, which means something only within one brain."""
        workflow = find_workflow(request.tenant.actor.within(request.tenant.own_brain), object_id)
        return super().get_object(request, str(workflow.id))

    def get_page(self, request: ConsoleRequest, rows: Rows) -> Page[Any]:
        """The order depends on the grades of them all, so the cursor is a position."""
        chosen = cleaned(ListChoice(request.GET))
        show, start = chosen["show"], chosen["cursor"] or 0
        workflows = rows.filter(retired_at__isnull=show != "retired")
        summaries = summaries_of(request.tenant.own_brain, workflows)
        shown = [each for each in summaries if each.is_worse or show != "worse"]
        end = start + self.list_per_page
        return Page(shown[start:end], str(end) if len(shown) > end else None)
