"""A chat between two turns."""

from datetime import timedelta

from django.utils import timezone

from workflows.models import Run, RunStatus
from workflows.operations.runs import let_go
from workflows.queries.releases import definition_of


def end_turn(run: Run, *, response: str) -> None:
    """Leave a locked run open for the next message, until it has been idle for too long."""
    minutes = definition_of(run.release_id).workflows[run.workflow.code].session_timeout
    run.change(status=RunStatus.AWAITING_INPUT, response=response)
    let_go(
        run,
        expires_at=timezone.now() + timedelta(minutes=minutes),
        waiting_for="",
        waiting_id=None,
    )
