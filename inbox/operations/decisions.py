"""Who may let a task run, and how a task settles."""

from typing import Any

from django.utils import timezone

from accounts.actor import Actor
from accounts.events import record_event
from accounts.models import Role
from accounts.permissions import Permission
from accounts.signatures import countersign, signers
from brains import WorkflowSpec
from core import limits
from core.errors import Conflict, Forbidden
from core.text import checked_text
from core.transactions import atomically
from feed.operations.items import widen_items
from inbox.models import Decision, Task, TaskStatus
from inbox.operations.changes import change_task, move_task, refresh_item, require_waiting
from inbox.operations.tasks import require_say_over
from workflows.models import Run, RunStatus


def why_it_must_wait(task: Task, spec: WorkflowSpec | None) -> str | None:
    """None if the task may run by itself."""
    if task.workflow is None:
        return "It has no workflow, so it is for a person to do."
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


def require_right_to_approve(actor: Actor, task: Task) -> None:
    if actor.is_person:
        actor.require_decision(task.assignee_id)
        return
    actor.require(Permission.APPROVE)
    # The trees behind the run count too, or an agent could start another to approve for it.
    if {*actor.cause.trees} & {*task.authors, *task.entry.authors}:
        raise Forbidden(
            f"This run's call tree, or one that led to it, created, edited or caused task "
            f"{task.reference}, so someone else must approve it."
        )


def sign_task(*, actor: Actor, task: Task, spec: WorkflowSpec, note: str) -> dict[str, Any] | None:
    """Add an approval to a locked task. Once it has enough, the fields that record them."""
    note = _checked_note(note, field="expert_opinion")
    opinion = "\n\n".join(filter(None, [task.expert_opinion if task.signatures else "", note]))
    signatures = countersign(task.signatures, actor=actor) if spec.approvers else []
    if len(signatures) < spec.approvers:
        change_task(task, signatures=signatures, expert_opinion=opinion)
        record_event(actor=actor, subject=task, verb="signed", revision=task.revision, note=note)
        refresh_item(task)
        if actor.member:
            widen_items(
                brain=task.brain, source_id=task.reference, member=actor.member, role=Role.MANAGER
            )
        return None
    decided = _decided(Decision.APPROVED, by=signers(signatures) or actor.name)
    return decided | {"signatures": signatures, "expert_opinion": opinion}


@atomically
def hold_task(*, actor: Actor, task: Task) -> Task:
    """Ask for approval of a task that the engine has not yet routed."""
    task = task.locked()
    require_say_over(actor, task)
    require_waiting(task)
    if task.status == TaskStatus.PENDING:
        reason = f"{actor.name} asked for approval."
        move_task(
            actor=actor, task=task, to=TaskStatus.AWAITING_APPROVAL, verb="held", reason=reason
        )
    return task


@atomically
def reject_task(*, actor: Actor, task: Task, reason: str = "", revision: int | None = None) -> Task:
    task = task.locked()
    require_say_over(actor, task)
    require_waiting(task, revision=revision)
    move_task(
        actor=actor,
        task=task,
        to=TaskStatus.CANCELLED,
        verb=Decision.REJECTED,
        reason=_checked_note(reason, field="reason"),
        **_decided(Decision.REJECTED, by=actor.name),
    )
    return task


@atomically
def complete_task(*, actor: Actor, task: Task, note: str = "", revision: int | None = None) -> Task:
    """A person says that a task with no workflow is done."""
    task = task.locked()
    require_say_over(actor, task)
    require_waiting(task, revision=revision)
    if task.workflow_id:
        raise Conflict(f"Task {task.reference} has a workflow, so only its run can complete it.")
    actor.require_decision(task.assignee_id)
    move_task(
        actor=actor,
        task=task,
        to=TaskStatus.COMPLETED,
        verb=Decision.DONE,
        reason="",
        expert_opinion=_checked_note(note, field="expert_opinion"),
        **_decided(Decision.DONE, by=actor.name),
    )
    return task


def settle_task_of(*, actor: Actor, run: Run) -> None:
    """The run has ended, so its task ends the same way."""
    running = Task.objects.filter(run=run, status=TaskStatus.RUNNING)
    for task in running.select_for_update(no_key=True):
        if run.status == RunStatus.COMPLETED:
            to = TaskStatus.COMPLETED
        else:
            to = TaskStatus.CANCELLED if run.cancelled else TaskStatus.FAILED
        response = run.response or ("" if run.cancelled else run.error)
        move_task(
            actor=actor, task=task, to=to, verb=to.lower(), response=response, reason=run.error
        )


def _decided(decision: Decision, *, by: str) -> dict[str, Any]:
    return {"decision": decision, "decided_by": by, "decided_at": timezone.now()}


def _checked_note(note: str, *, field: str) -> str:
    return checked_text(note.strip(), field=field, limit=limits.NOTE_CHARACTERS)
