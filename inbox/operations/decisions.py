"""Holding, approving, rejecting and ending a task."""

from accounts.actor import Actor
from approvals.models import RequestStatus
from approvals.operations.decisions import sign_request
from approvals.operations.requests import close_request, record_request_event, require_revision
from approvals.policy import policy_for
from brains import WorkflowSpec
from core import limits
from core.errors import Conflict, Forbidden
from core.text import checked_text
from core.transactions import atomically
from inbox.models import MARKED_DONE, Task, TaskStatus
from inbox.operations.changes import ask_for_approval, change_task, move_task, require_waiting
from workflows.models import Run, RunStatus
from workflows.operations.runs import wake_runs_waiting_on


def why_it_must_wait(task: Task, spec: WorkflowSpec | None) -> str | None:
    """None if the task may run by itself."""
    if task.workflow is None:
        return "It has no workflow, so it is for a person to do."
    if task.request.is_restored:
        return "It was restored from a backup."
    code = task.workflow.code
    if spec is None:
        return f"{code} has been retired."
    if spec.approvers > 1:
        return f"{code} needs the approval of {spec.approvers} people."
    if not spec.runs_unattended(task.brain.learning_mode):
        return f"{code} runs only with approval."
    if task.hops > spec.max_recursion_depth:
        return (
            f"This may be a loop: it is step {task.hops} of a chain that no person started, "
            f"past the max-recursion-depth of {spec.max_recursion_depth}."
        )
    return None


def sign_task(*, actor: Actor, task: Task, note: str, verb: str = "") -> None:
    """Sign a locked task's request. The signers' notes are its expert opinion."""
    note = _checked_note(note, field="expert_opinion")
    sign_request(task.request, actor=actor, note=note, verb=verb)
    if note or task.expert_opinion:
        notes = [each.note for each in policy_for(task.request).signatures() if each.note]
        change_task(task, expert_opinion="\n\n".join(notes))


@atomically
def hold_task(*, actor: Actor, task: Task) -> Task:
    """Ask for approval of a task that the engine has not yet routed."""
    task = task.locked()
    policy_for(task.request).require_say(actor)
    require_waiting(task)
    if task.status == TaskStatus.PENDING:
        ask_for_approval(actor=actor, task=task, reason=f"{actor.name} asked for approval.")
    return task


@atomically
def reject_task(*, actor: Actor, task: Task, reason: str = "", revision: int | None = None) -> Task:
    task = _ready_for_decision(actor, task, revision)
    reason = _checked_note(reason, field="reason")
    close_request(task.request, actor=actor, status=RequestStatus.REJECTED, reason=reason)
    move_task(task, TaskStatus.CANCELLED, reason=reason)
    return task


@atomically
def complete_task(*, actor: Actor, task: Task, note: str = "", revision: int | None = None) -> Task:
    """A person says that a task with no workflow is done."""
    task = _ready_for_decision(actor, task, revision)
    if task.workflow_id:
        raise Conflict(f"Task {task.reference} has a workflow, so only its run can complete it.")
    if not actor.is_person:
        raise Forbidden("Only a person may decide this.")
    sign_task(actor=actor, task=task, note=note, verb=MARKED_DONE)
    move_task(task, TaskStatus.COMPLETED, reason="")
    return task


def settle_task_of(*, actor: Actor, run: Run) -> None:
    """The run has ended, so its task ends the same way."""
    running = Task.objects.filter(run=run, status=TaskStatus.RUNNING).select_related("request")
    for task in running.select_for_update(no_key=True, of=["self"]):
        if run.status == RunStatus.COMPLETED:
            to = TaskStatus.COMPLETED
        else:
            to = TaskStatus.CANCELLED if run.cancelled else TaskStatus.FAILED
        response = run.response or ("" if run.cancelled else run.error)
        move_task(task, to, response=response, reason=run.error)
        record_request_event(task.request, actor=actor, verb=to.lower(), reason=run.error)
        wake_runs_waiting_on(task.id)


def _ready_for_decision(actor: Actor, task: Task, revision: int | None) -> Task:
    task = task.locked()
    policy_for(task.request).require_say(actor)
    require_waiting(task)
    require_revision(task.request, revision)
    return task


def _checked_note(note: str, *, field: str) -> str:
    return checked_text(note.strip(), field=field, limit=limits.NOTE_CHARACTERS)
