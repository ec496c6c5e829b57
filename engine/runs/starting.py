"""Queueing a run of one of the brain's own workflows."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.utils import timezone

from accounts.actor import Actor
from accounts.events import new_event, store_event
from accounts.models import ActorKind
from accounts.permissions import Permission
from core import limits
from core.encryption import encrypt
from core.errors import Conflict, Forbidden, NotFound
from core.text import checked_text
from core.transactions import atomically
from core.wakeups import announce
from grading.tallies import as_counted, retally
from workflows.models import Execution, Lane, Origin, Run, Workflow
from workflows.operations.runs import advance_job
from workflows.queries.releases import definition_of
from workflows.queries.workflows import find_workflow

_URL_CHARACTERS = 2_000


@atomically
def request_run(
    *,
    actor: Actor,
    code: str,
    message: str = "",
    variables: Mapping[str, str] | None = None,
    callback_url: str = "",
    caller_jwt: str = "",
    origin: Origin = Origin.API,
    lane: Lane | None = None,
) -> Run:
    """Start a RUNNABLE workflow for a caller. The other types have their own ways in."""
    actor.require(Permission.RUN)
    workflow = find_workflow(actor, code)
    if workflow.retired_at:
        raise NotFound(f"Workflow '{code}' has been retired.")
    if workflow.is_external:
        raise Conflict(f"{code} runs elsewhere and only reports here, so it can't be started.")
    if workflow.type != "RUNNABLE":
        raise Conflict(f"Only a RUNNABLE workflow can be started; {code} is {workflow.type}.")
    for text in (*(variables or {}), *(variables or {}).values()):
        checked_text(text, field="variables", limit=limits.TEXT_CHARACTERS)
    checked_text(caller_jwt, field="caller_jwt", limit=limits.NOTE_CHARACTERS)
    return start_run(
        actor=actor,
        workflow=workflow,
        release_id=actor.own_brain.release_id,
        origin=origin,
        lane=lane,
        input=checked_text(message, field="input_message", limit=limits.TEXT_CHARACTERS),
        variables=dict(variables or {}),
        caused_by=list(actor.cause.trees),
        callback_url=checked_text(callback_url, field="callback_url", limit=_URL_CHARACTERS),
        encrypted_caller_jwt=encrypt(caller_jwt) if caller_jwt else "",
    )


@atomically
def start_run(
    *,
    actor: Actor,
    workflow: Workflow,
    release_id: UUID | None,
    origin: Origin,
    lane: Lane | None = None,
    callback_url: str = "",
    encrypted_caller_jwt: str = "",
    **values: Any,
) -> Run:
    """Queue the workflow as that release defines it. The caller has checked the actor."""
    spec = definition_of(release_id).workflows.get(workflow.code)
    if spec is None:
        raise Conflict(f"{workflow.code} has been retired, so it can't run.")
    if spec.approvers and origin != Origin.TASK:
        raise Forbidden(f"{workflow.code} runs only from a task that people have approved.")
    run = Run(
        brain=workflow.brain,
        workflow=workflow,
        release_id=release_id,
        version=str(spec.version),
        origin=origin,
        **values,
    )
    run.is_new = True
    execution = Execution(
        run=run,
        workflow=workflow,
        lane=lane or _usual_lane(actor, run),
        ready_at=timezone.now(),
        callback_url=callback_url,
        encrypted_caller_jwt=encrypted_caller_jwt,
    )
    event = new_event(actor=actor, subject=run, verb="started", workflow=workflow.code)
    store_event(event, run, execution)
    retally(workflow.brain, added=[as_counted(run)])
    announce("work", advance_job(execution.lane))
    return run


def _usual_lane(actor: Actor, run: Run) -> str:
    if run.origin == Origin.TOOL and run.parent:
        return run.parent.execution.lane
    was_approved = run.origin == Origin.TASK and actor.kind == ActorKind.KEY
    is_awaited = actor.is_person or was_approved or run.origin in (Origin.CHAT, Origin.TOOL)
    return Lane.ATTENDED if is_awaited else Lane.BACKGROUND


def called_by(parent: Run) -> dict[str, Any]:
    """The fields that place a new run below this one in its call tree."""
    return {
        "parent": parent,
        "root_id": parent.root_id or parent.id,
        "nesting": parent.nesting + 1,
        "hops": parent.hops + 1,
        "entry_depth": parent.entry_depth,
        "caused_by": parent.caused_by,
    }
