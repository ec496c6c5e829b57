"""Runs that happened elsewhere."""

from datetime import UTC, datetime, timedelta

from django.utils import timezone

from accounts.actor import Actor
from accounts.events import new_event, record_event, store_event
from accounts.permissions import Permission
from core import limits
from core.errors import Invalid
from core.text import checked_text, storable
from core.transactions import atomically
from engine.runs.finishing import follow_up
from grading.tallies import as_counted, retally
from workflows.models import FINISHED_STATUSES, Origin, Run, RunStatus, Workflow
from workflows.operations.marks import note_outside_version
from workflows.queries.workflows import workflow_coded

_EARLIEST = datetime(2000, 1, 1, tzinfo=UTC)
_CLOCK_DRIFT = timedelta(days=1)


@atomically
def record_run(
    *,
    actor: Actor,
    workflow_code: str,
    status: str = RunStatus.COMPLETED,
    message: str = "",
    response: str = "",
    error: str = "",
    version: str = "",
    created_at: datetime | None = None,
) -> Run:
    actor.require(Permission.REPORT)
    status = status.capitalize()
    if status not in FINISHED_STATUSES:
        raise Invalid("A recorded run is Completed or Failed.", field="status")
    now = timezone.now()
    created_at = created_at or now
    if not _EARLIEST <= created_at <= now + _CLOCK_DRIFT:
        raise Invalid("Use a time between the year 2000 and now.", field="created_at")
    run = Run(
        brain=actor.own_brain,
        workflow=workflow_reported_to(actor, workflow_code),
        origin=Origin.RECORDED,
        status=status,
        input=_kept(message, field="input"),
        response=_kept(response, field="response"),
        error=_kept(error, field="error"),
        version=checked_text(version, field="version", limit=limits.CODE_CHARACTERS),
        created_at=created_at,
        completed_at=created_at,
    )
    run.is_new = True
    store_event(
        new_event(actor=actor, subject=run, verb="recorded", workflow=run.workflow.code), run
    )
    if version:
        note_outside_version(workflow=run.workflow, version=version, at=created_at)
    follow_up(run)
    retally(run.brain, added=[as_counted(run)])
    return run


def workflow_reported_to(actor: Actor, code: str) -> Workflow:
    """The workflow with this code, created as an outside one if it is new."""
    code = checked_text(
        code.strip(), field="workflow_code", limit=limits.CODE_CHARACTERS, required=True
    )
    if known := workflow_coded(actor.own_brain, code):
        return known
    workflow, is_new = Workflow.objects.get_or_create(
        brain=actor.own_brain, code=code, defaults={"name": code, "is_external": True}
    )
    workflow.brain = actor.own_brain
    if is_new:
        record_event(actor=actor, subject=workflow, verb="created")
    return workflow


def _kept(text: str, *, field: str) -> str:
    return checked_text(storable(text), field=field, limit=limits.TEXT_CHARACTERS)
