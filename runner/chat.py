"""A run as a chat: one run for the whole conversation, a turn at a time."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.utils import timezone

from accounts.actor import Actor
from accounts.events import record_event
from accounts.permissions import Permission
from core import limits
from core.errors import Conflict
from core.jobs import DUE_AT_ONCE
from core.text import checked_text
from core.transactions import atomically
from engine.runs.finishing import cancel_run, finish_run
from engine.runs.starting import request_run
from runner.conversation import Conversation
from runner.redaction import redaction_for
from workflows.models import FINISHED_STATUSES, Execution, Origin, Run, RunStatus, StepRole
from workflows.operations.chats import end_turn
from workflows.operations.runs import add_step, locked_by_execution, queue_run

# Other runs answer to a task, an eval or a parent, and must not be given new instructions.
_CONVERSABLE = (Origin.CHAT, Origin.API)
_STOPPED_CALL = "The turn was stopped before this call returned. It may or may not have been made."


@dataclass(frozen=True)
class Turn:
    """A message and the work it sets off. Follow it with `runner.live.events_of`."""

    run: Run
    first_position: int


@atomically
def start_chat(*, actor: Actor, code: str, **request: Any) -> Turn:
    """Takes what `request_run` takes."""
    run = request_run(actor=actor, code=code, origin=Origin.CHAT, **request)
    run.change(status=RunStatus.RUNNING)
    return Turn(run, first_position=0)


@atomically
def send_message(*, actor: Actor, run: Run, message: str) -> Turn:
    actor.require(Permission.RUN)
    run = run.locked()
    _require_idle(run, "take another message")
    checked_text(message, field="input_message", limit=limits.TEXT_CHARACTERS, required=True)
    turn = Turn(run, first_position=run.step_count)
    if run.input.strip() and not run.steps.filter(role=StepRole.USER).exists():
        add_step(run, role=StepRole.USER, content=run.input)  # It was stopped before it began.
    add_step(run, role=StepRole.USER, content=redaction_for(run).text(message))
    queue_run(run)
    run.change(status=RunStatus.RUNNING)
    record_event(actor=actor, subject=run, verb="continued")
    return turn


@atomically
def stop_turn(*, actor: Actor, run: Run) -> Run:
    """Abort the work under way and leave the chat open. A run that cannot be one is cancelled."""
    actor.require(Permission.RUN)
    run = run.locked()
    if not run.is_at_work:
        return run
    if run.origin == Origin.TRACE:
        raise Conflict("This run is running elsewhere, so it can't be stopped from here.")
    if run.origin not in _CONVERSABLE:
        return cancel_run(actor=actor, run=run)

    for call in Conversation(list(run.steps.order_by("position"))).open_calls:
        add_step(
            run,
            role=StepRole.TOOL,
            content=_STOPPED_CALL,
            is_error=True,
            tool_name=call.name,
            tool_call_id=call.id,
            arguments=call.arguments,
        )
    said = run.execution.draft.get("text", "")
    if said:
        add_step(run, role=StepRole.ASSISTANT, content=said, finish_reason="stopped")
    run.change(origin=Origin.CHAT)
    end_turn(run, response=said or run.response)
    for child in run.children.filter(origin=Origin.TOOL).exclude(status__in=FINISHED_STATUSES):
        cancel_run(actor=actor, run=child, reason="the run that called it was stopped.")
    record_event(actor=actor, subject=run, verb="stopped")
    return run


@atomically
def close_chat(*, actor: Actor, run: Run) -> Run:
    actor.require(Permission.RUN)
    run = run.locked()
    if run.status != RunStatus.COMPLETED:
        _require_idle(run, "be completed")
        finish_run(run, response=run.response)
        record_event(actor=actor, subject=run, verb="closed")
    return run


@atomically
def abandon_turn(turn: Turn) -> None:
    """Fail the run if its caller has gone while it was still working."""
    run = turn.run.locked()
    if run.is_at_work:
        reason = "The caller disconnected during the turn. Use run/async for long work."
        finish_run(run, error=reason)


def close_idle_chats() -> None:
    idle = Execution.objects.filter(expires_at__lte=timezone.now())
    for run_id in idle.values_list("run", flat=True)[:DUE_AT_ONCE]:
        _close_if_idle(run_id)


@atomically
def _close_if_idle(run_id: UUID) -> None:
    # Only a chat between turns has an expiry: a parked run waits for as long as it takes.
    for run in locked_by_execution(expires_at__lte=timezone.now()).filter(id=run_id):
        finish_run(run, response=run.response)


def _require_idle(run: Run, purpose: str) -> None:
    if run.is_finished:
        raise Conflict(f"This run is {run.status}, so it cannot {purpose}. Start a new one.")
    if run.status == RunStatus.AWAITING_INPUT and run.execution.waiting_id:
        raise Conflict(f"This run is waiting for a person's decision, so it cannot {purpose} yet.")
    if not hasattr(run, "execution") or not run.execution.expires_at:
        raise Conflict(f"This run is still working, so it cannot {purpose}. Wait, or stop it.")
