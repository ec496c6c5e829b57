from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import F
from django.db.models.functions import Left, NullIf
from django.urls import URLPattern
from django.utils.html import format_html

from accounts.permissions import Permission
from console.columns import Column, field_column, row_link, styled, template_column
from console.filters import select
from console.modeladmin import ConsoleAdmin, Rows
from console.runs import actions, detail, starting
from console.runs.actions import RunAction
from console.site import site
from console.templatetags.console import dollars, status, thousands, until, when
from console.tenants import ConsoleRequest
from engine.runs.finishing import cancel_parked_run
from grading.scale import GREEN_FROM, HIGHEST, ORANGE_FROM
from runner.chat import close_chat, stop_turn
from search.sources import RUNS
from workflows.filters import RunFilter
from workflows.models import HEADLINE_VALUES, INCOMPLETE, Band, Run, Workflow

_OPENING_CHARACTERS = 140
_MOST_CHOICES = 200
_BAND_NAMES = {
    Band.GREEN: f"Green, {GREEN_FROM} to {HIGHEST}",
    Band.ORANGE: f"Orange, {ORANGE_FROM} to {GREEN_FROM - 1}",
    Band.RED: f"Red, under {ORANGE_FROM}",
}
_USAGE = (
    field_column("tokens", "Tokens", "number muted roomy-only", thousands),
    field_column("cost", "Cost", "number muted roomy-only", dollars),
)


@admin.register(Run, site=site)
class RunAdmin(ConsoleAdmin):
    section, title = "runs", "Runs"
    permissions = {"add": Permission.RUN, "change": Permission.RUN}
    change_list_template = "console/runs/list.html"
    list_display = (
        template_column("console/columns/grade.html", "Grade", "fit"),
        "run",
        "state",
        field_column("created_at", "Created", "fit muted wide-only", when),
        "took",
        *_USAGE,
        field_column("reference", "Reference", "fit mono muted wide-only", str),
    )
    filterset_class = RunFilter
    list_filter = ("workflow", "band", "status", "origin", "day")
    search_fields = RUNS.texts
    export_fields = {
        "reference": "reference",
        "workflow": "workflow__code",
        "version": "version",
        "status": "status",
        "grade": "grading",
        "band": "band",
        "corrected": "is_corrected",
        "entry": "grading_entry_reference",
        "origin": "origin",
        "model": "model",
        "input_tokens": "input_tokens",
        "output_tokens": "output_tokens",
        "cost_usd": "cost",
        "created_at": "created_at",
        "completed_at": "completed_at",
    }

    def get_urls(self) -> list[URLPattern]:
        return [
            *super().get_urls(),
            self.route("runs/start/", starting.StartRun, "start_run"),
            self.route("runs/<name>/", detail.RunDetail, "run"),
            self.route("runs/<name>/steps/", detail.LaterSteps, "run_steps"),
            self.route("runs/<name>/steps/<int:position>/", detail.LongStep, "run_step"),
            self.route("runs/<name>/steps/<int:position>/text/", detail.StepText, "step_text"),
            self.route("runs/<name>/text/<slug:part>/", detail.RunText, "run_text"),
            self.route("runs/<name>/eval/", actions.RunEval, "run_eval"),
            self.route("runs/<name>/stop/", RunAction, "stop_run", operation=stop_turn),
            self.route("runs/<name>/cancel/", RunAction, "cancel_run", operation=cancel_parked_run),
            self.route("runs/<name>/message/", actions.SendMessage, "send_message"),
            self.route("runs/<name>/complete/", RunAction, "close_chat", operation=close_chat),
            self.route("runs/<name>/correct/", actions.CorrectGrade, "correct_grade"),
            self.route("runs/<name>/uncorrect/", actions.ClearCorrection, "clear_correction"),
        ]

    def get_queryset(self, request: Any) -> Any:
        """With only the start of each text that may be long."""
        starts = {f"{text}_start": Left(text, detail.TEXT_CHARACTERS + 1) for text in detail.TEXTS}
        runs = super().get_queryset(request).select_related("workflow", "execution", "headline")
        return runs.defer(*detail.TEXTS, "frozen").annotate(**starts)

    def get_filter_controls(self, request: ConsoleRequest) -> dict[str, forms.Field]:
        workflows = Workflow.objects.visible_to(request.tenant.actor).order_by("name")
        return {
            "workflow": select(workflows.values_list("code", Left("name", 60))[:_MOST_CHOICES]),
            "band": select(_BAND_NAMES.items(), "Grade"),
        }

    def for_list(self, rows: Rows) -> Any:
        shown = HEADLINE_VALUES | {
            "tokens": NullIf(F("input_tokens") + F("output_tokens"), 0),
            "workflow_name": Left("workflow__name", _OPENING_CHARACTERS),
            "opening": Left("input", _OPENING_CHARACTERS),
        }
        return rows.annotate(**shown).values_list(
            *("id", "reference", "created_at", "started_at", "completed_at", "status"),
            *("cancelled", "cost", "notes", *shown),
            named=True,
        )

    def for_export(self, rows: Rows) -> Any:
        return super().for_export(rows.annotate(**HEADLINE_VALUES))

    def get_columns(self, request: ConsoleRequest, rows: list[Any]) -> list[Column]:
        has_usage = any(run.tokens for run in rows)
        return [
            each for each in super().get_columns(request, rows) if has_usage or each not in _USAGE
        ]

    @styled("fill clip")
    @admin.display(description="Run")
    def run(self, run: Any) -> str:
        tag = '<span class="tag orange">Incomplete</span> ' if INCOMPLETE in run.notes else ""
        link = row_link("run", run.reference, run.workflow_name)
        return format_html(tag + '{}<span class="opening">{}</span>', link, run.opening)

    @styled("fit")
    @admin.display(description="Status")
    def state(self, run: Any) -> str:
        created = format_html('<div class="muted small phone-only">{}</div>', when(run.created_at))
        return status("Cancelled" if run.cancelled else run.status) + created

    @styled("number muted roomy-only")
    @admin.display(description="Took")
    def took(self, run: Any) -> str:
        return until(run.started_at, run.completed_at)
