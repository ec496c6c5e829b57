from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from console.modeladmin import AdminPage
from console.previews import Preview, plain_text
from console.runs.transcript import draw_step, draw_steps, readable, whole_text
from console.views import cleaned
from core.errors import NotFound
from feed.queries.items import items_of_source
from grading.models import GradeSource
from grading.queries import grade_history, judge_grade
from inbox.models import Task
from traces.queries.spans import scores_of, trace_of
from traces.queries.transcript import full_step, step_count, steps_of
from worker.heartbeats import worker_is_alive
from workflows.models import FINISHED_STATUSES, Awaited, Origin, Run, RunStatus
from workflows.queries.evals import evals_for

TEXTS = ("input", "response", "error")
TEXT_CHARACTERS = 3_000
_EXPANDED_CHARACTERS = 50_000
_LAST_STEPS = 10
_RELATED_ROWS = 10


class Window(forms.Form):
    start = forms.IntegerField(required=False, min_value=0, max_value=2**30)
    seen = forms.CharField(required=False)


class RunPage(AdminPage):
    def progress(self, run: Run) -> dict[str, Any]:
        """What decides whether a page that is following the run has anything new to show."""
        count = step_count(run)
        is_being_graded = run.evals.exclude(status__in=FINISHED_STATUSES).exists()
        awaited_id = run.execution.waiting_id if hasattr(run, "execution") else None
        state = (run.status, count, awaited_id, run.grading, run.is_corrected, is_being_graded)
        return {
            "run": run,
            "count": count,
            "is_at_work": run.is_at_work,
            "is_being_graded": is_being_graded,
            "is_live": is_being_graded or not run.is_finished,
            "mark": "-".join(map(str, state)),
        }

    def transcript(self, run: Run, start: int, count: int) -> dict[str, Any]:
        steps = draw_steps(run, start)
        return {
            "steps": steps,
            "remaining": max(count - steps.end, 0),
            "last_start": max(count - _LAST_STEPS, steps.end),
        }

    def surroundings(self, run: Run) -> dict[str, Any]:
        """Everything on the page but the steps."""
        related = Run.objects.values("reference", "status", "cancelled", "workflow__name")
        grades = list(grade_history(run)[:_RELATED_ROWS])
        corrections = grade_history(run).filter(source=GradeSource.CORRECTION)
        return {
            "texts": {t: Preview.of(vars(run)[f"{t}_start"], TEXT_CHARACTERS) for t in TEXTS},
            "grades": grades,
            "judged": judge_grade(run) if grades else None,
            "correction": corrections.first() if run.is_corrected else None,
            "offered_evals": evals_for(run),
            "evals": related.filter(subject=run).order_by("-created_at")[:_RELATED_ROWS],
            "children": related.filter(parent=run).order_by("-created_at")[:_RELATED_ROWS],
            "parent": related.filter(id=run.parent_id).first() if run.parent_id else None,
            "subject": related.filter(id=run.subject_id).first() if run.subject_id else None,
            "task": Task.objects.filter(run=run).values("reference").first(),
            "scores": scores_of(run)[: 2 * _RELATED_ROWS],
            "trace": trace_of(run),
            "awaited_url": self._awaited_url(run),
            "has_no_worker": run.status == RunStatus.QUEUED and not worker_is_alive(),
        }

    def _awaited_url(self, run: Run) -> str:
        if not run.is_parked:
            return ""
        if run.execution.waiting_for != Awaited.WAITPOINT:
            return self.url(run.execution.waiting_for, run.execution.waiting_id)
        items = items_of_source(self.actor, str(run.execution.waiting_id))
        item_id = items.values_list("id", flat=True).first()
        return self.url("item", item_id) if item_id else ""


class RunDetail(RunPage):
    def get(self, request: HttpRequest, name: str) -> HttpResponse:
        run = self.record
        progress = self.progress(run)
        start = min(cleaned(Window(request.GET))["start"] or 0, progress["count"])
        return self.render(
            "console/runs/detail.html",
            title=f"Run {run.reference}",
            start=start,
            **progress,
            **self.transcript(run, start, progress["count"]),
            **self.surroundings(run),
        )


class LaterSteps(RunPage):
    """The steps after those on the page and, if the run has moved on, the rest of the page."""

    def get(self, request: HttpRequest, name: str) -> HttpResponse:
        run, window = self.record, cleaned(Window(request.GET))
        context = self.progress(run)
        if window["seen"] != context["mark"]:
            if run.origin == Origin.TRACE:
                # A late span can belong anywhere in the conversation.
                return HttpResponse(headers={"HX-Refresh": "true"})
            context |= self.surroundings(run) | {"has_moved_on": True}
        context |= self.transcript(run, window["start"] or 0, context["count"])
        return self.render("console/runs/later.html", **context)


class LongStep(RunPage):
    def get(self, request: HttpRequest, name: str, position: int) -> HttpResponse:
        run = self.record
        if position >= step_count(run):
            raise NotFound(f"Run {run.reference} has no step {position}.")
        [step] = steps_of(run, offset=position, limit=1, preview=_EXPANDED_CHARACTERS)
        return HttpResponse(draw_step(run, step, is_expanded=True))


class StepText(RunPage):
    def get(self, request: HttpRequest, name: str, position: int) -> HttpResponse:
        return plain_text(whole_text(full_step(self.record, position)))


class RunText(RunPage):
    def get(self, request: HttpRequest, name: str, part: str) -> HttpResponse:
        if part not in (*TEXTS, "variables"):
            raise NotFound("A run has an input, variables, a response and an error.")
        return plain_text(readable(getattr(self.record, part)))
