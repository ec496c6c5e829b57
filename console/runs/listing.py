from collections.abc import Mapping
from typing import Any

from django import forms
from django.db.models import F, QuerySet
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse

from console.exports import csv_download
from console.views import PAGE_SIZE, Page
from core.paging import page_of
from grading.scale import GREEN_FROM, HIGHEST, ORANGE_FROM
from workflows.filters import RunFilter
from workflows.models import HEADLINE_VALUES, INCOMPLETE, Band, Origin, Run, RunStatus, Workflow

_OPENING_CHARACTERS = 140
_MOST_CHOICES = 200
_ALL = ("", "All")
BAND_NAMES = {
    Band.GREEN: f"Green, {GREEN_FROM} to {HIGHEST}",
    Band.ORANGE: f"Orange, {ORANGE_FROM} to {GREEN_FROM - 1}",
    Band.RED: f"Red, under {ORANGE_FROM}",
}
_EXPORTED = {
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


class RunFilterControls(forms.Form):
    """Only the controls. `RunFilter` decides what they mean, as it does for the API."""

    workflow = forms.ChoiceField(required=False)
    band = forms.ChoiceField(label="Grade", required=False, choices=[_ALL, *BAND_NAMES.items()])
    status = forms.ChoiceField(required=False, choices=[_ALL, *RunStatus.choices])
    origin = forms.ChoiceField(required=False, choices=[_ALL, *Origin.choices])
    day = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}))

    def __init__(self, given: Mapping[str, Any], workflows: list[tuple[str, str]] | None) -> None:
        super().__init__(initial={name: given.get(name, "") for name in self.base_fields})
        if workflows is None:
            del self.fields["workflow"]
        else:
            self.fields["workflow"] = forms.ChoiceField(required=False, choices=[_ALL, *workflows])


def run_rows(runs: QuerySet[Run]) -> QuerySet[Run, Any]:
    """What a row of the list shows, without any body."""
    rows: QuerySet[Run, Any] = runs.values(
        *("id", "reference", "created_at", "started_at", "completed_at", "status", "cancelled"),
        *("cost", "notes"),
        **HEADLINE_VALUES,
        tokens=F("input_tokens") + F("output_tokens"),
        workflow_name=Left("workflow__name", _OPENING_CHARACTERS),
        opening=Left("input", _OPENING_CHARACTERS),
    )
    return rows


class RunListing(Page):
    def run_filter(self, **fixed: str) -> RunFilter:
        return RunFilter(self.request.GET.dict() | fixed, actor=self.actor.within(self.brain))

    def listing(self, workflow: Workflow | None = None) -> dict[str, Any]:
        """The context for `runs/listing.html`: the runs of one workflow, or of them all."""
        fixed = {"workflow": workflow.code} if workflow else {}
        query = self.request.GET
        run_filter = self.run_filter(**fixed)
        page = page_of(run_rows(run_filter.matching()), limit=PAGE_SIZE, cursor=query.get("cursor"))
        chosen = {name: query[name] for name in RunFilter.base_filters if query.get(name)}
        return {
            "runs": page.rows,
            "has_usage": any(run["tokens"] for run in page.rows),
            "incomplete": INCOMPLETE,
            "next_cursor": page.next_cursor,
            "filters": RunFilterControls(query, None if workflow else self._workflow_choices()),
            "is_filtered": bool(chosen),
            "since": run_filter.form.cleaned_data["created_since"],
            "kept": {"created_since": query.get("created_since", "")},
            "export_url": self.url("export_runs", **chosen | fixed),
        }

    def _workflow_choices(self) -> list[tuple[str, str]]:
        workflows = Workflow.objects.filter(brain=self.brain).order_by("name")
        names = dict(workflows.values_list("code", Left("name", 60))[:_MOST_CHOICES])
        if chosen := self.request.GET.get("workflow"):
            names.setdefault(chosen, chosen)
        return list(names.items())


class RunList(RunListing):
    section = "runs"

    def get(self, request: HttpRequest) -> HttpResponse:
        return self.render("console/runs/list.html", title="Runs", **self.listing())


class RunExport(RunListing):
    def get(self, request: HttpRequest) -> StreamingHttpResponse:
        columns = list(_EXPORTED.values())
        rows = self.run_filter().matching().annotate(**HEADLINE_VALUES).values("id", *columns)
        return csv_download("runs", rows, list(_EXPORTED), lambda run: map(run.get, columns))
