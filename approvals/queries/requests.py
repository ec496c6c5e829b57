"""Finding requests and their runs."""

import re
from uuid import UUID

from accounts.actor import Actor
from accounts.permissions import Permission
from approvals.models import ApprovalRequest, RequestType
from core.errors import Invalid, NotFound
from workflows.models import Run

_TRACE_ID = re.compile("[0-9a-f]{32}")


def find_request(actor: Actor, name: UUID | str) -> ApprovalRequest:
    return ApprovalRequest.objects.visible_to(actor).find(name)


def find_waitpoint(actor: Actor, name: UUID | str) -> ApprovalRequest:
    """A request that an agent may wait on, claim or withdraw, so never a task's."""
    requests = ApprovalRequest.objects.visible_to(actor).exclude(type=RequestType.TASK)
    if not actor.can(Permission.READ):
        actor.require(Permission.ASK)
        requests = requests.filter(authors__icontains=f'"{actor.cause.tree}"')
    return requests.find(name, kind="waitpoint")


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


def run_of(request: ApprovalRequest) -> Run | None:
    """The run that asked, including one whose trace arrived after the request."""
    if request.run_id or not request.trace_id:
        return request.run
    return Run.objects.filter(brain=request.brain_id, trace_id=request.trace_id).first()
