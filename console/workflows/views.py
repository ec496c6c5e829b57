from datetime import timedelta
from typing import Any

from django import forms
from django.db.models import OuterRef, Prefetch, QuerySet, Subquery, prefetch_related_objects
from django.http import HttpRequest, HttpResponse

from brains import WorkflowSpec
from console.errors import is_from_script
from console.modeladmin import AdminPage
from console.previews import Preview
from console.runs.starting import can_be_started
from console.site import site
from console.views import cleaned
from console.workflows.chart import chart_of
from console.workflows.summaries import summaries_of
from grading.agreement import grade_spread, judge_agreement
from grading.effects import CAVEAT, change_effects
from grading.queries import daily_grades
from grading.scale import band_of
from inbox.models import Entry
from workflows.days import span_of_days
from workflows.models import BrainFile, Release, Workflow
from workflows.queries.evals import evals_skipped
from workflows.queries.releases import definition_of

_RANGES = {7: "7 days", 30: "30 days", 60: "60 days", 90: "90 days", 365: "1 year"}
_USUAL_DAYS = 90
_MOST_MARKS = 30
_TABLE_ROWS = 100


class RangeChoice(forms.Form):
    days = forms.IntegerField(required=False, min_value=1, max_value=max(_RANGES))


class WorkflowTab(AdminPage):
    tab: str

    def get(self, request: HttpRequest, name: str) -> HttpResponse:
        workflow = self.record
        spec = definition_of(self.brain.release_id).workflows.get(workflow.code)
        context = self.contents(workflow, spec)
        context.update(title=workflow.name[:120], tab=self.tab, workflow=workflow, spec=spec)
        context.update(can_start=spec and can_be_started(spec))
        return self.render(self.template(), **context)

    def template(self) -> str:
        return f"console/workflows/{self.tab}.html"

    def contents(self, workflow: Workflow, spec: WorkflowSpec | None) -> dict[str, Any]:
        raise NotImplementedError


class Overview(WorkflowTab):
    tab = "overview"

    def contents(self, workflow: Workflow, spec: WorkflowSpec | None) -> dict[str, Any]:
        definition = definition_of(self.brain.release_id)
        [summary] = summaries_of(self.brain, Workflow.objects.filter(id=workflow.id))
        context: dict[str, Any] = {"summary": summary}
        if spec:
            paths = definition.paths_behind(spec)
            files = list(
                BrainFile.objects.filter(brain=self.brain, path__in=paths).order_by("path")
            )
            context |= {
                "instructions": Preview.of(spec.body),
                "files": files,
                "own_file": next(file for file in files if file.path == spec.path),
                "tools": [
                    (name, name in definition.tools and definition.tools[name].requires_approval)
                    for name in spec.all_tools
                ],
                "runs_unattended": spec.runs_unattended(self.brain.learning_mode),
                "grades_unattended": spec.grades_unattended(self.brain.learning_mode),
            }
        if spec and spec.is_eval:
            context["skipped"] = evals_skipped(workflow.skipped.all(), within=timedelta(days=7))
        return context


class Runs(WorkflowTab):
    tab = "runs"

    def template(self) -> str:
        return "console/runs/list.html"

    def contents(self, workflow: Workflow, spec: WorkflowSpec | None) -> dict[str, Any]:
        runs = site.model_admins["runs"].changelist_context(self.request, workflow=workflow.code)
        return {**runs, "base_template": "console/workflows/tabs.html"}


class Grading(WorkflowTab):
    tab = "grading"

    def template(self) -> str:
        # A year's table would not fit in the page, so it is fetched when it is opened.
        return "console/workflows/days.html" if is_from_script(self.request) else super().template()

    def contents(self, workflow: Workflow, spec: WorkflowSpec | None) -> dict[str, Any]:
        days = cleaned(RangeChoice(self.request.GET))["days"] or _USUAL_DAYS
        trend = daily_grades(workflow, days=days)
        since, _ = span_of_days(trend.first_day, trend.last_day, self.brain.zone)
        effects = change_effects(workflow, since)
        marked = effects[-_MOST_MARKS:]
        releases = Prefetch("release", _releases_with_entry_titles())
        prefetch_related_objects([each.change for each in marked], releases, "release__rollbacks")
        spread = grade_spread(workflow, since=since)
        runs_url = self.url("workflow_runs", workflow.code)
        return {
            "days": days,
            "ranges": _RANGES,
            "trend": trend,
            "since": since.isoformat(),
            "runs_url": runs_url,
            "has_long_table": len(trend.points) > _TABLE_ROWS,
            "chart": chart_of(trend, marked, runs_url),
            "effects": marked,
            "unmarked": len(effects) - len(marked),
            "caveat": CAVEAT,
            "spread": [(bucket, band_of(bucket.low)) for bucket in spread],
            "commonest": max((bucket.count for bucket in spread), default=0),
            "agreement": judge_agreement(workflow, since=since),
        }


def _releases_with_entry_titles() -> QuerySet[Release]:
    """An edit's summary says only which file it touched. The entry behind it says why."""
    behind = Entry.objects.filter(brain=OuterRef("brain"), reference=OuterRef("entry_reference"))
    return Release.objects.annotate(entry_title=Subquery(behind.values("title")[:1]))
