"""Carrying out one tool call. Its effect and its result commit together, so neither repeats."""

from typing import Any, cast
from uuid import UUID

from django.db import transaction

from core.errors import Invalid, SignalboxError
from core.transactions import atomically
from runner import api_tools, workflow_tools
from runner.api_requests import request_for
from runner.conversation import RequestedCall
from runner.parameters import accepted_arguments, bound_values, preset_values, system_arguments
from runner.parking import request_tool_approval, waitpoint_outcome
from runner.results import Attempt, Output, RemoteCall
from runner.session import Session
from runner.tool_calls import ToolCall, Waiting
from runner.toolbox import Tool, promoted_by, schema_to_edit, tool_for
from runner.tools.inbox import task_outcome
from runner.tools.registry import TOOLS, call_tool
from workflows.actors import actor_of
from workflows.models import Run
from workflows.operations.runs import hold, park_run


@atomically
def take_up(session: Session, call: RequestedCall) -> RemoteCall | None:
    """Answer the call or park the run on it, or else return the request that has to be sent."""
    run = hold(session.claim)
    kind, awaited_id = run.execution.waiting_for, run.execution.waiting_id
    awaited = Waiting(cast(Any, kind), awaited_id) if awaited_id else None
    if awaited:
        run.execution.change(waiting_for="", waiting_id=None)
    attempt = Attempt(session, call)
    try:
        outcome = _carry_out(attempt, run, awaited)
    except SignalboxError as refusal:
        outcome = Output(str(refusal), failed=True)
    if callable(outcome):
        return outcome
    # Read again, because the tool may have changed this very run, or ended it.
    run = run.locked()
    if isinstance(outcome, Output):
        attempt.conclude(run, outcome)
    elif not run.is_finished:
        park_run(run, waiting_for=outcome.kind, waiting_id=outcome.id)
    return None


def _carry_out(
    attempt: Attempt, run: Run, awaited: Waiting | None
) -> Output | Waiting | RemoteCall:
    session, call = attempt.session, attempt.call
    tool = attempt.tool = tool_for(session, call)
    tool_call = ToolCall(actor=actor_of(run), run=run, call_id=call.id)

    if tool.spec.requires_approval:
        approval_id = session.conversation.mark(call.id, "approval")
        if not approval_id and not awaited:
            arguments = attempt.arguments = accepted_arguments(session, tool, call)
            _require_runnable(session, tool, arguments, call.id)
            preset = session.redaction.data(preset_values(session, tool, arguments))
            return request_tool_approval(
                tool_call, tool.spec, arguments, schema=schema_to_edit(session, tool), preset=preset
            )
        if not approval_id and awaited:
            if waitpoint_outcome(awaited.id).approved_arguments is None:
                return _outcome_of(awaited)
            approval_id, awaited = str(awaited.id), None
            attempt.note(run, f"The call to {call.name} was approved.", approval=approval_id)
        arguments = _approved_arguments(attempt, UUID(approval_id))
    else:
        arguments = attempt.arguments = accepted_arguments(session, tool, call)

    if awaited:
        return _outcome_of(awaited)
    if tool.spec.api:
        return api_tools.prepare(attempt, tool.spec.api, bound_values(session, tool, arguments))
    with transaction.atomic():  # A tool that refuses half way leaves nothing behind.
        if tool.spec.workflow:
            values = bound_values(session, tool, arguments)
            return workflow_tools.start_child(session, run, tool.spec.workflow.code, values)
        if not tool.spec.system:
            raise Invalid(f"Only the model's provider can run {call.name}, and it has not.")
        arguments = system_arguments(session, tool, arguments)
        output = call_tool(tool.spec.system.tool, arguments, tool_call)
    if isinstance(output, Waiting):
        return output
    attempt.promoted = promoted_by(session, tool, arguments, output)
    return Output(output)


def _require_runnable(
    session: Session, tool: Tool, arguments: dict[str, Any], call_id: str
) -> None:
    """So that nobody is asked to approve a call that could not be made."""
    if tool.spec.api:
        request_for(session, call_id, tool.spec.api, bound_values(session, tool, arguments))
    elif tool.spec.system and tool.spec.system.tool in TOOLS:
        TOOLS[tool.spec.system.tool].parse(system_arguments(session, tool, arguments))


def _approved_arguments(attempt: Attempt, approval_id: UUID) -> dict[str, Any]:
    """Read from the waitpoint each time: what the approver saw is the one copy that counts."""
    decision = waitpoint_outcome(approval_id)
    attempt.approval_id, attempt.approval_remark = approval_id, decision.text
    attempt.arguments = decision.approved_arguments or {}
    return attempt.arguments


def _outcome_of(awaited: Waiting) -> Output | Waiting:
    """What the run was woken to hear, or the same wait again if it is not over."""
    if awaited.kind == "run":
        return workflow_tools.outcome_of_child(awaited)
    if awaited.kind == "task":
        return Output(task_outcome(awaited.id))
    outcome = waitpoint_outcome(awaited.id)
    return awaited if outcome.pending else Output(outcome.text, failed=outcome.is_error)
