"""The steps of a task's life that start or stop a run."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any
from uuid import UUID

from accounts.actor import Actor, Cause
from accounts.models import ActorKind
from approvals.models import RequestStatus
from approvals.operations.requests import close_request, require_revision
from approvals.policy import policy_for
from core.errors import Conflict
from core.text import reveal
from core.transactions import atomically
from core.unset import UNSET, Unset
from engine.runs.finishing import cancel_run
from engine.runs.starting import called_by, start_run
from inbox.models import Task, TaskStatus
from inbox.operations.changes import ask_for_approval, move_task, require_waiting, status_sentence
from inbox.operations.decisions import (
    complete_task,
    hold_task,
    reject_task,
    sign_task,
    why_it_must_wait,
)
from inbox.operations.tasks import assign_task, edit_task
from inbox.queries import entry_context, task_context
from workflows.models import Origin, Run, Workflow
from workflows.queries.releases import definition_of


@atomically
def route_tasks(task_ids: Collection[UUID]) -> None:
    """Run each new task by itself if its workflow allows that, or else ask for approval."""
    pending = Task.objects.filter(id__in=task_ids, status=TaskStatus.PENDING).order_by("id")
    # Only what is locked is joined: after a wait for the lock, other joined rows would be stale.
    tasks = pending.select_related("request").prefetch_related("brain", "workflow", "entry")
    for task in tasks.select_for_update(no_key=True, of=["self", "request"]):
        _route(task)


def _route(task: Task) -> None:
    system = Actor.system(task.brain)
    spec = definition_of(task.brain.release_id).workflows.get(task.workflow_code)
    reason = why_it_must_wait(task, spec)
    if reason or task.workflow is None:
        ask_for_approval(actor=system, task=task, reason=reason or "")
    else:
        undecided: dict[str, Any] = {"decided_by": "", "decided_at": None}
        close_request(
            task.request, actor=system, status=RequestStatus.NOT_NEEDED, verb="started", **undecided
        )
        _run(system, task, task.workflow)


@atomically
def approve_task(
    *,
    actor: Actor,
    task: Task,
    revision: int | None = None,
    action: str | None = None,
    note: str = "",
) -> Task:
    """Approve, with new instructions if given. It stays waiting until enough people have."""
    task = task.locked()
    policy_for(task.request).require_approver(actor)
    require_waiting(task)
    if (workflow := task.workflow) is None:
        raise Conflict(f"Task {task.reference} has no workflow to run. A person can mark it done.")
    if task.status == TaskStatus.PENDING:
        raise Conflict(
            f"Task {task.reference} is PENDING, and only the engine starts a pending task. "
            "Approve it if it becomes AWAITING_APPROVAL."
        )
    if workflow.code not in definition_of(task.brain.release_id).workflows:
        raise Conflict(f"{workflow.code} has been retired, so this task can't run.")
    require_revision(task.request, revision)
    if action is not None:
        task = edit_task(actor=actor, task=task, action=action)
    sign_task(actor=actor, task=task, note=note)
    if task.request.status == RequestStatus.APPROVED:
        _run(actor, task, workflow)
    return task


@atomically
def cancel_task(*, actor: Actor, task: Task, reason: str = "") -> Task:
    """Reject a task that the caller saw waiting, or stop one that it saw running."""
    if task.status != TaskStatus.RUNNING or task.run is None:
        task = task.locked()
        return reject_task(actor=actor, task=task, reason=reason, revision=task.revision)
    policy_for(task.request).require_say(actor)
    if actor.cause.tree == str(task.run.root_id or task.run.id):
        raise Conflict("A run can't cancel the task that it is part of. Finish and say why.")
    cancel_run(actor=actor, run=task.run, reason=reason)
    return task.locked()


@atomically
def update_task(
    *,
    actor: Actor,
    task: Task,
    status: str | None = None,
    action: str | None = None,
    workflow_code: str | Unset | None = UNSET,
    assigned_to: str | Unset | None = UNSET,
    revision: int | None = None,
    note: str = "",
) -> Task:
    """A partial update, all or nothing. `note` is an approver's opinion or a rejection's reason."""
    wanted = None if status is None else _known_status(status)
    changes_fields = (action, workflow_code, assigned_to) != (None, UNSET, UNSET)
    if task.is_waiting or revision is not None:
        # It is a decision on a waiting task, which loses to any that came first.
        task = task.locked()
        require_waiting(task, revision=revision)
    if action is not None or workflow_code is not UNSET:
        editor = actor
        is_same_work = task.is_waiting and workflow_code in (UNSET, task.workflow_code)
        if wanted == TaskStatus.RUNNING and actor.kind == ActorKind.KEY and is_same_work:
            # As with a person, instructions given with an approval are not work of one's own.
            policy_for(task.request).require_approver(actor)
            require_revision(task.request, revision)
            editor = replace(actor, cause=Cause())
        task = edit_task(actor=editor, task=task, action=action, workflow_code=workflow_code)
        revision = task.revision
    if assigned_to is not UNSET:
        task = assign_task(actor=actor, task=task, email=assigned_to, field="assigned_to")
    is_second_approval = wanted == TaskStatus.RUNNING and not changes_fields
    if wanted is None or (wanted == task.status and not is_second_approval):
        return task
    match wanted:
        case TaskStatus.RUNNING:
            return approve_task(actor=actor, task=task, revision=revision, note=note)
        case TaskStatus.CANCELLED:
            return cancel_task(actor=actor, task=task, reason=note)
        case TaskStatus.COMPLETED:
            return complete_task(actor=actor, task=task, revision=revision, note=note)
        case TaskStatus.AWAITING_APPROVAL:
            return hold_task(actor=actor, task=task)
        case TaskStatus.FAILED:
            raise Conflict(f"Only its run can fail a task. {status_sentence(task)}")
        case TaskStatus.PENDING:
            raise Conflict(f"A task only moves forward. {status_sentence(task)}")


def _known_status(status: str) -> TaskStatus:
    if status.strip().upper() not in TaskStatus.values:
        known = ", ".join(TaskStatus.values)
        raise Conflict(f"'{reveal(status[:40])}' is not a task status. Use one of {known}.")
    return TaskStatus(status.strip().upper())


def _run(actor: Actor, task: Task, workflow: Workflow) -> None:
    """Start a locked task on what stands now, so that later edits can't change what runs."""
    approver = called_by(Run.objects.get(id=str(actor.id))) if actor.kind == ActorKind.RUN else {}
    frozen_task = task_context(task) | {"status": TaskStatus.RUNNING}
    workflow.brain = task.brain
    fields: dict[str, Any] = approver | {
        "input": task.action,
        "frozen": {"inboxEntry": entry_context(task.entry), "task": frozen_task},
        # A person's approval starts a new chain.
        "hops": 1 if actor.is_person else max(task.hops, approver.get("hops", 0)),
        "entry_depth": task.entry.depth,
        "caused_by": sorted({*task.request.authors, *approver.get("caused_by", [])}),
    }
    run = start_run(
        actor=actor,
        workflow=workflow,
        release_id=task.brain.release_id,
        origin=Origin.TASK,
        **fields,
    )
    move_task(task, TaskStatus.RUNNING, run=run, reason="")
