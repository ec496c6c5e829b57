"""One of our own runs asks a person, and later hears what they said."""

import json
from dataclasses import dataclass, replace
from textwrap import indent
from typing import Any
from uuid import UUID

from accounts.actor import Actor
from approvals.models import ApprovalRequest, RequestStatus, RequestType
from approvals.operations.asking import NewRequest, request_decision
from approvals.operations.claims import claim_request, report_outcome
from approvals.operations.requests import expire_if_overdue
from brains import ToolSpec
from core.errors import Conflict, Forbidden
from core.references import new_id
from core.transactions import atomically
from inbox.queries import task_behind
from runner.tool_calls import ToolCall, Waiting
from workflows.actors import actor_of


@dataclass(frozen=True)
class Outcome:
    """`text` is for the model. With `approved_arguments` it is a remark on the call, or empty."""

    text: str = ""
    is_error: bool = False
    approved_arguments: dict[str, Any] | None = None
    pending: bool = False


@atomically
def park_on(call: ToolCall, request: NewRequest) -> Waiting:
    """Ask on behalf of the calling run. Unless it names someone, its task's assignee is asked."""
    if call.run is None:
        raise Forbidden("Only a run can wait for a person here. Use POST /waitpoints.")
    task = task_behind(call.run)
    # A tool's role only limits who decides, and an assignee who lacks it is dropped.
    is_addressed = request.assigned_to or (request.role and not request.tool)
    if task and task.assignee and not is_addressed:
        request = replace(request, assigned_to=task.assignee.email)
    waitpoint, _ = request_decision(actor=call.actor, new=request, run=call.run, parks_run=True)
    if waitpoint.repeat_of_id:
        raise Conflict(f"You have asked for this exact call before. {_refusal(waitpoint)}")
    return Waiting("waitpoint", waitpoint.id)


def request_tool_approval(
    call: ToolCall,
    tool: ToolSpec,
    arguments: dict[str, Any],
    *,
    schema: dict[str, Any],
    preset: dict[str, Any],
) -> Waiting:
    """`preset` is sent with the arguments, and an approver cannot change it."""
    caller = call.run.workflow.code if call.run else call.actor.name
    request = NewRequest(
        key=new_key(),
        title=f"{caller} wants to call {tool.name}",
        tool=tool.name,
        arguments=arguments,
        schema=schema,
        role=tool.deciding_role,
    )
    if preset:
        shown = indent(json.dumps(preset, indent=2), "    ")
        request = replace(request, body=f"These values are sent too:\n\n{shown}")
    return park_on(call, request)


def new_key() -> str:
    """A run parks in the transaction that asks, so it never has to repeat a request."""
    return f"run:{new_id()}"


@atomically
def waitpoint_outcome(waitpoint_id: UUID) -> Outcome:
    """Reading an approval of a call collects it, which may be done any number of times."""
    waitpoint = expire_if_overdue(ApprovalRequest.objects.get(id=waitpoint_id))
    if waitpoint.is_pending:
        return Outcome(pending=True)
    if waitpoint.status != RequestStatus.APPROVED:
        return Outcome(_refusal(waitpoint), is_error=True)
    if waitpoint.is_claimable and not waitpoint.claimed_at:
        claim_request(actor=_asker(waitpoint), request=waitpoint, claimant=waitpoint.key or "")
    if waitpoint.type != RequestType.APPROVAL:
        return Outcome(_answer(waitpoint))
    return Outcome(_remark(waitpoint), approved_arguments=waitpoint.arguments)


def report_tool_outcome(waitpoint_id: UUID, *, ok: bool, detail: str) -> None:
    waitpoint = ApprovalRequest.objects.get(id=waitpoint_id)
    report_outcome(actor=_asker(waitpoint), request=waitpoint, ok=ok, detail=detail)


def _asker(waitpoint: ApprovalRequest) -> Actor:
    return actor_of(waitpoint.run) if waitpoint.run else Actor.system(waitpoint.brain)


def _refusal(waitpoint: ApprovalRequest) -> str:
    if waitpoint.status == RequestStatus.EXPIRED:
        return f"{waitpoint.reason} Nothing was done."
    if waitpoint.status == RequestStatus.WITHDRAWN:
        return f"{waitpoint.decided_by} withdrew the request. Nothing was approved or done."
    reason = f" Their reason: {waitpoint.reason}" if waitpoint.reason else ""
    return f"{waitpoint.decided_by} said no, so nothing was done. Do not ask again.{reason}"


def _answer(waitpoint: ApprovalRequest) -> str:
    if waitpoint.type == RequestType.CREDENTIAL:
        leave = f"{waitpoint.decided_by} allowed the use of {waitpoint.credential}."
        return f"{leave} {waitpoint.reason}".strip()
    return f"{waitpoint.decided_by} answered: {waitpoint.reason or 'Yes.'}"


def _remark(waitpoint: ApprovalRequest) -> str:
    remarks = []
    if waitpoint.edited:
        arguments = json.dumps(waitpoint.arguments)
        remarks.append(f"A person changed the arguments before approving. It ran with {arguments}.")
    if waitpoint.reason:
        remarks.append(f"The approver's note: {waitpoint.reason}")
    return " ".join(remarks)
