"""A backup does not know what happened after it was made, so nothing in it acts unasked."""

from django.db.models import Q

from accounts.actor import Actor
from approvals.models import ApprovalRequest, RequestStatus, RequestType
from approvals.operations.asking import NewRequest, request_decision
from approvals.operations.items import locked_item_of
from approvals.operations.requests import reopen_request, revise_request
from core.references import new_id
from core.transactions import atomically
from engine.runs.finishing import cancel_run
from feed.operations.rows import update
from inbox.queries import task_behind
from workflows.models import Awaited, Origin, Run, RunStatus
from workflows.operations.runs import park_run, queue_run
from workflows.queries.releases import definition_of
from workflows.queries.runs import outermost


@atomically
def hold_restored_work() -> None:
    """Unclaimed approvals and runs under way wait for a person, as does whatever waited already."""
    requests = ApprovalRequest.objects.select_related("brain")
    for request in requests.filter(expires_at__isnull=False):
        if request.parks_run:  # Its expiry would set the run going with nobody asked.
            request.change(deadline=None, expires_at=None)
            update(locked_item_of(request), deadline=None)
        if request.status == RequestStatus.APPROVED and not request.is_overdue:
            system = Actor.system(request.brain)
            revise_request(request, actor=system)
            reopen_request(request, actor=system, because="it was restored from a backup")
    requests.filter(Q(status=RequestStatus.PENDING) | Q(expires_at__isnull=False)).update(
        is_restored=True
    )
    waiting = requests.filter(status=RequestStatus.PENDING)
    under_way = Q(execution__ready_at__isnull=False) | Q(execution__worker__isnull=False)
    for run in Run.objects.filter(under_way).select_related("brain", "workflow", "execution"):
        awaited = run.execution.waiting_id
        if not (_only_grades(run) or (awaited and waiting.filter(id=awaited).exists())):
            _hold(run)


def resume_or_cancel(*, actor: Actor, request: ApprovalRequest) -> None:
    """Called as a person decides whether a held run may go on."""
    run = Run.objects.get(requests=request).locked()
    if request.status == RequestStatus.REJECTED:
        _cancel_with_its_callers(actor, run, request.reason)
    elif run.execution.worker is None:
        if run.execution.waiting_id == request.id:
            run.execution.change(waiting_for="", waiting_id=None)
        queue_run(run)


def _cancel_with_its_callers(actor: Actor, run: Run, reason: str) -> None:
    """A run that waits for this one, or for its task, would otherwise go on when it ended."""
    if task := task_behind(run):
        for approver in Run.objects.filter(execution__waiting_id=task.id):
            _cancel_with_its_callers(actor, approver, reason)
    cancel_run(actor=actor, run=outermost(run), reason=reason)


def _only_grades(run: Run) -> bool:
    """An eval with only system tools did nothing that the restore has not undone."""
    brain = definition_of(run.release_id)
    tools = [brain.tools.get(name) for name in brain.workflows[run.workflow.code].all_tools]
    return run.origin == Origin.EVAL and all(tool is None or tool.system for tool in tools)


def _hold(run: Run) -> None:
    question = NewRequest(
        type=RequestType.RESUME,
        key=f"resume:{new_id()}",
        title=f"Let run {run.reference} of {run.workflow.code} go on?",
        body="It was under way when the backup was made. Approving resumes it from its last "
        "stored step, and rejecting cancels it and any run that waits for it.",
    )
    system = Actor.system(run.brain)
    request, _ = request_decision(actor=system, new=question, run=run, parks_run=True)
    request.change(is_restored=True)
    # A run that had been woken has yet to hear how its earlier wait ended.
    awaited = run.execution.waiting_for or Awaited.WAITPOINT
    park_run(run, waiting_for=awaited, waiting_id=run.execution.waiting_id or request.id)
    run.change(status=RunStatus.AWAITING_INPUT)
