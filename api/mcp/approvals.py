"""The tools with which an MCP agent asks a person for approval."""

import asyncio
import uuid
from collections.abc import Awaitable
from functools import cached_property
from typing import Any, TypeVar

from pydantic import ConfigDict, Field, model_validator
from pydantic.alias_generators import to_snake

from accounts.actor import Actor
from api.execution.waitpoint_serializers import WaitpointSerializer
from approvals.models import ApprovalRequest, RequestStatus
from approvals.operations.asking import DEFAULT_TIMEOUT_SECONDS, NewRequest, request_decision
from approvals.operations.claims import claim_request
from approvals.operations.leases import abandon_request, request_on_lease
from approvals.polling import read_waitpoint, wait_for_decision, wait_on_lease
from approvals.queries.requests import find_waitpoint
from core.errors import Conflict, SignalboxError
from core.threads import in_database
from inbox.polling import LONGEST_WAIT_SECONDS
from runner.tool_calls import ToolCall, Waiting
from runner.tools.declaration import Arguments, SystemTool

Result = TypeVar("Result")

_TAKEN = "TAKEN"
_DENIALS = {
    RequestStatus.REJECTED: "A person rejected this call. Do not ask for it again.",
    RequestStatus.WITHDRAWN: "The request for approval was withdrawn.",
    _TAKEN: "Another caller has already used this approval.",
}


class Collecting(Arguments):
    wait: int = Field(
        0, ge=0, le=LONGEST_WAIT_SECONDS, description="Seconds to wait for the decision."
    )
    claimant: str = Field(
        "",
        description="Copy it from the PENDING reply that you got, so that you can ask again if a "
        "reply is lost. Otherwise leave it out. Never make one up or share it.",
    )


class RequestApproval(Collecting):
    @model_validator(mode="before")
    @classmethod
    def _spelt_either_way(cls, given: dict[str, Any]) -> dict[str, Any]:
        """The same request is camelCase at POST /waitpoints."""
        return {to_snake(name): value for name, value in given.items()}

    key: str = Field(description="Unique to this request. The same key finds the same request.")
    title: str = Field(description="What you want to do, in one line.")
    body: str = Field("", description="Why, in markdown.")
    tool: str = Field("", description="The tool that you would call.")
    arguments: dict[str, Any] | None = Field(None, description="Exactly what you would pass it.")
    json_schema: dict[str, Any] | None = Field(
        None, alias="schema", description="A JSON Schema that edited arguments must satisfy."
    )
    editable: bool = Field(True, description="Whether the approver may change the arguments.")
    run_id: str = Field("", description="The run or trace that this belongs to.")
    assigned_to: str = Field("", description="The email address of the member to ask.")
    role: str = Field("", description="The lowest role that may decide it.")
    approvers: int = Field(1, description="How many different people must approve.")
    timeout_seconds: int = Field(DEFAULT_TIMEOUT_SECONDS, description="Until it expires.")


class GetApproval(Collecting):
    id: str = Field(description="From request_approval.")


class PermissionPrompt(Arguments):
    # The caller is a program whose newer versions may send more.
    model_config = ConfigDict(extra="ignore")

    tool_name: str
    input: dict[str, Any]
    tool_use_id: str = ""

    @cached_property
    def key(self) -> str:
        return f"permission:{self.tool_use_id or uuid.uuid4().hex}"


def _request(call: ToolCall, given: RequestApproval) -> Waiting:
    fields = given.model_dump(by_alias=True, exclude=set(Collecting.model_fields))
    waitpoint, _ = request_decision(actor=call.actor, new=NewRequest(**fields))
    return Waiting("waitpoint", waitpoint.id)


def _get(call: ToolCall, given: GetApproval) -> Waiting:
    return Waiting("waitpoint", find_waitpoint(call.actor, given.id).id)


def _prompt(call: ToolCall, given: PermissionPrompt) -> Waiting:
    request = NewRequest(
        key=given.key,
        title=f"An agent wants to use {given.tool_name}",
        tool=given.tool_name,
        arguments=given.input,
    )
    return Waiting("waitpoint", request_on_lease(actor=call.actor, new=request).id)


_PERMISSION_PROMPT = SystemTool(
    "permission_prompt",
    "For an agent host's permission prompt, not for a model: waits until a person allows or "
    "denies a tool call.",
    PermissionPrompt,
    _prompt,
)
TOOLS = {
    tool.name: tool
    for tool in (
        SystemTool(
            "request_approval",
            "Ask a person to approve an action. While the status is PENDING, call get_approval "
            "with the id and claimant returned. Go ahead only on APPROVED, and use the arguments "
            "returned: they may be edited.",
            RequestApproval,
            _request,
        ),
        SystemTool(
            "get_approval",
            "Read a request's status: PENDING, APPROVED, REJECTED, EXPIRED, WITHDRAWN or TAKEN. "
            "Pass wait=30 to be answered as soon as a person decides. An approval allows one act.",
            GetApproval,
            _get,
        ),
        _PERMISSION_PROMPT,
    )
}


async def answer(actor: Actor, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    if TOOLS[name] is not _PERMISSION_PROMPT:
        return await _decision(actor, TOOLS[name], arguments)
    try:
        return _verdict(await _prompt_decision(actor, arguments))
    except SignalboxError as refusal:
        return {"behavior": "deny", "message": f"Approval could not be requested: {refusal}"}


async def _decision(actor: Actor, tool: SystemTool, arguments: dict[str, Any]) -> dict[str, Any]:
    given: Any = tool.parse(arguments)
    waiting = await in_database(tool.handler, ToolCall(actor), given)
    assert isinstance(waiting, Waiting)
    waitpoint = await wait_for_decision(actor, waiting.id, given.wait)
    return await in_database(_collected, actor, waitpoint, given.claimant or _new_claimant())


async def _prompt_decision(actor: Actor, arguments: dict[str, Any]) -> dict[str, Any]:
    """A host does not come back for its answer, so a prompt ends with the call that made it."""
    given: Any = _PERMISSION_PROMPT.parse(arguments)
    key, claimant = given.key, _new_claimant()
    try:
        waiting = await _to_its_end(in_database(_prompt, ToolCall(actor), given))
        waitpoint = await wait_on_lease(actor, waiting.id, DEFAULT_TIMEOUT_SECONDS)
        return await _to_its_end(in_database(_collected, actor, waitpoint, claimant))
    except asyncio.CancelledError:
        await in_database(abandon_request, actor=actor, key=key, claimant=claimant)
        raise


async def _to_its_end(writing: Awaitable[Result]) -> Result:
    """A thread can't be cancelled, so whoever tidies up must wait for what it writes."""
    task = asyncio.ensure_future(writing)
    try:
        return await asyncio.shield(task)
    finally:
        await asyncio.wait([task])


def _new_claimant() -> str:
    """Workers may share a key, and may have no session, so nothing else tells them apart."""
    return f"mcp:{uuid.uuid4().hex}"


def _collected(actor: Actor, waitpoint: ApprovalRequest, claimant: str) -> dict[str, Any]:
    """A model has no separate step for claiming, so being told of an approval is what claims it."""
    if waitpoint.status == RequestStatus.PENDING:
        return WaitpointSerializer(waitpoint).data | {"claimant": claimant}
    if waitpoint.status == RequestStatus.APPROVED:
        try:
            waitpoint = claim_request(actor=actor, request=waitpoint, claimant=claimant)
        except Conflict:
            # It may have been taken back, or have lapsed, since it was read.
            waitpoint = read_waitpoint(actor, waitpoint.id)
            if waitpoint.claimed_at:
                return WaitpointSerializer(waitpoint).data | {"status": _TAKEN}
            if waitpoint.status != RequestStatus.APPROVED:
                return _collected(actor, waitpoint, claimant)
            raise
    return WaitpointSerializer(waitpoint).data


def _verdict(decision: dict[str, Any]) -> dict[str, Any]:
    if decision["status"] == RequestStatus.APPROVED:
        return {"behavior": "allow", "updatedInput": decision["arguments"]}
    message = _DENIALS.get(decision["status"], "Nobody answered the request for approval in time.")
    reason = f" Reason: {decision['reason']}" if decision["reason"] else ""
    return {"behavior": "deny", "message": message + reason}
