"""Telling people when a workflow's grades stop coming."""

from datetime import timedelta

from django.utils import timezone

from accounts.actor import Actor
from core.transactions import atomically
from feed.operations.items import close_items
from grading.alerts.raising import raise_alert
from grading.models import DailyTally, Watch
from grading.stalls import Coverage, coverage_of
from workflows.models import Workflow
from workflows.queries.evals import automatic_evals_of

ACTIVE_WITHIN = timedelta(days=7)


def watch_for_stalls() -> None:
    active = DailyTally.objects.filter(day__gte=(timezone.now() - ACTIVE_WITHIN).date())
    workflows = Workflow.objects.filter(id__in=active.values("workflow"), retired_at=None)
    stalled = set(Watch.objects.filter(is_stalled=True).values_list("workflow", flat=True))
    for workflow in workflows.select_related("brain"):
        _look_for_stall(workflow, was_stalled=workflow.id in stalled)


def _look_for_stall(workflow: Workflow, *, was_stalled: bool) -> None:
    evals = [spec for spec in automatic_evals_of(workflow) if spec.sample_rate]
    judges = Workflow.objects.filter(brain=workflow.brain_id, code__in=[e.code for e in evals])
    coverage = coverage_of(
        workflow,
        share=max((spec.sample_rate for spec in evals), default=1.0),
        judged_from=min(judges.values_list("created_at", flat=True), default=None),
    )
    if was_stalled and coverage.has_resumed:
        _report_resumed(workflow)
    elif coverage.is_stalled and not was_stalled:
        _report_stall(workflow, coverage, [spec.code for spec in evals])


@atomically
def _report_stall(workflow: Workflow, coverage: Coverage, eval_codes: list[str]) -> None:
    Watch.objects.get_or_create(workflow=workflow)
    if not Watch.objects.filter(workflow=workflow, is_stalled=False).update(is_stalled=True):
        return
    advice = (
        f"Look at the latest runs of {', '.join(eval_codes)}: they may be failing, waiting their "
        "turn, or ending without a grade."
        if eval_codes
        else "No automatic eval covers this workflow, so check whatever sends its grades."
    )
    raise_alert(
        workflow,
        source_id=f"stalled:{workflow.id}",
        title=f"Grading of {workflow.code} has stalled",
        body=f"{coverage.graded} of its last {coverage.runs:,} completed runs are graded. {advice}",
        payload={"type": "stalled_grading", "workflow_code": workflow.code},
    )


@atomically
def _report_resumed(workflow: Workflow) -> None:
    Watch.objects.filter(workflow=workflow).update(is_stalled=False)
    brain, source_id = workflow.brain, f"stalled:{workflow.id}"
    close_items(actor=Actor.system(brain), brain_id=brain.id, source_id=source_id, action="resumed")
