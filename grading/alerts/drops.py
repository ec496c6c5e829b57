"""Telling people when a workflow's grades drop."""

from uuid import UUID

from django.db.models import QuerySet

from core.jobs import id_in
from core.transactions import atomically
from feed.models import Action, Priority
from grading.alerts.raising import raise_alert
from grading.effects import CAVEAT
from grading.models import Grade, Watch
from grading.regressions import Drop, find_drop, suspect_of
from workflows.models import Workflow, WorkflowChange
from workflows.queries.files import changes_in

ROLL_BACK = Action(
    id="roll_back",
    label="Roll back",
    effect="The files that the suspect change touched get their earlier text, as new versions.",
    irreversible=False,
)


def unwatched_grades() -> QuerySet[Grade]:
    return Grade.objects.filter(watched=False).order_by("id")


def watch_grades(*keys: str) -> None:
    grades = Grade.objects.filter(id__in=[id_in(key) for key in keys])
    workflow_of = dict(grades.values_list("id", "run__workflow"))
    for workflow_id in set(workflow_of.values()):
        _look_for_drop(workflow_id)
    # Marked last, so that a crash repeats the look rather than skipping it.
    Grade.objects.filter(id__in=workflow_of).update(watched=True)


def _look_for_drop(workflow_id: UUID) -> None:
    workflow = Workflow.objects.select_related("brain").get(id=workflow_id)
    watch, _ = Watch.objects.get_or_create(workflow=workflow)
    if drop := find_drop(workflow, after=watch.alarm_run):
        _report_drop(workflow, drop, last_alarm=watch.alarm_run_id)


@atomically
def _report_drop(workflow: Workflow, drop: Drop, *, last_alarm: UUID | None) -> None:
    watch = Watch.objects.filter(workflow=workflow, alarm_run=last_alarm)
    if not watch.update(alarm_run=drop.run_id):
        return  # another worker has just reported it
    suspect = suspect_of(workflow, drop)
    release = suspect.release if suspect else None
    raise_alert(
        workflow,
        source_id=f"regression:{drop.run_id}",
        title=f"{workflow.code} has dropped from {drop.before:.0f} to {drop.after:.0f}",
        body=(
            f"{drop.count_after} graded runs in a row averaged {drop.after:.1f}. "
            f"The {drop.count_before:,} before them averaged {drop.before:.1f}.\n\n"
            f"{_about(suspect)}"
        ),
        priority=Priority.HIGH,
        actions=[ROLL_BACK] if release else [],
        payload={
            "type": "regression",
            "workflow_code": workflow.code,
            "before": round(drop.before, 1),
            "after": round(drop.after, 1),
            "version": suspect.version if suspect else None,
            "release_id": str(release.id) if release else None,
            "release_number": release.number if release else None,
            "files": [change.path for change in changes_in(release)] if release else [],
        },
    )


def _about(suspect: WorkflowChange | None) -> str:
    if suspect is None:
        return "No change was recorded around then. Look at the requests, the model and the judge."
    if release := suspect.release:
        named = f"release {release.number}, by {release.author}: {release.summary}"
        return f"The suspect is {named}\n\n{CAVEAT}"
    advice = "This agent runs elsewhere, so roll it back where it is deployed."
    return f"The suspect is version {suspect.version}. {advice}\n\n{CAVEAT}"
