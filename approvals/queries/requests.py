"""Finding waitpoints and their runs, and describing one to the agent that waits on it."""

import re
from typing import Any
from uuid import UUID

from accounts.actor import Actor
from approvals.models import ESCALATION_TYPES, Waitpoint
from core.errors import Invalid, NotFound
from workflows.models import Run

_TRACE_ID = re.compile("[0-9a-f]{32}")


def find_waitpoint(actor: Actor, waitpoint_id: UUID | str) -> Waitpoint:
    return Waitpoint.objects.visible_to(actor).find(waitpoint_id)


def run_or_trace_named(actor: Actor, name: str) -> tuple[Run | None, str]:
    """The run, if it exists yet, and its trace id. An agent asks before its spans are exported."""
    name = name.strip().lower()
    if not name:
        return None, ""
    runs = Run.objects.visible_to(actor).only("id", "trace_id")
    if _TRACE_ID.fullmatch(name):
        return runs.filter(trace_id=name).first(), name
    try:
        run = runs.find(name)
    except NotFound as error:
        raise Invalid(error.message, field="run_id") from None
    return run, run.trace_id or ""


def run_of(waitpoint: Waitpoint) -> Run | None:
    """The run that asked, including one whose trace arrived after the request."""
    if waitpoint.run_id or not waitpoint.trace_id:
        return waitpoint.run
    return Run.objects.filter(brain=waitpoint.brain_id, trace_id=waitpoint.trace_id).first()


def describe_waitpoint(waitpoint: Waitpoint) -> dict[str, Any]:
    description = {
        "id": waitpoint.source_id,
        "key": waitpoint.key,
        "type": waitpoint.type,
        "status": waitpoint.status,
        "arguments": waitpoint.arguments,
        "edited": waitpoint.edited,
        "reason": waitpoint.reason or None,
        "decidedBy": waitpoint.decided_by or None,
        "revision": waitpoint.revision,
        "deadline": waitpoint.deadline and waitpoint.deadline.isoformat(),
        "repeatOf": waitpoint.repeat_of_id and str(waitpoint.repeat_of_id),
        "claimed": waitpoint.claimed_at is not None,
        "outcome": waitpoint.outcome,
    }
    if waitpoint.type in ESCALATION_TYPES:
        description["credential"] = waitpoint.credential or None
        description["resolution"] = description["reason"]
    return description
