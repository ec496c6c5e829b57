"""Answering an agent's deferred calls with people's decisions."""

from typing import Any, Unpack

from pydantic_ai import (
    DeferredToolRequests,
    DeferredToolResults,
    RunContext,
    ToolApproved,
    ToolCallPart,
    ToolDefinition,
    ToolDenied,
    ToolFailed,
    ToolReturn,
)
from pydantic_ai.capabilities import AbstractCapability, WrapToolExecuteHandler
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool, WrapperToolset

from signalbox.adapters.inputs import require_same
from signalbox.adapters.pydantic_ai.calls import DeferredCall
from signalbox.adapters.tracing import run_id_for
from signalbox.approvals import ApprovalRequest, Routing, request_approvals, routed
from signalbox.arguments import as_json
from signalbox.client import Client
from signalbox.decisions import Decision
from signalbox.errors import Altered
from signalbox.exchange import Exchange
from signalbox.outcomes import report_failure, report_outcome

DECISION, TOOL = "signalbox.decision", "signalbox.tool"


class Approvals(AbstractCapability[Any]):
    """Sends each call that needs approval to Signalbox, and reports how the approved ones went."""

    def __init__(self, signalbox: Client | None = None, **routing: Unpack[Routing]) -> None:
        self._transport = (signalbox or Client()).transport
        self._routing = routing

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    async def handle_deferred_tool_calls(
        self, ctx: RunContext[Any], *, requests: DeferredToolRequests
    ) -> DeferredToolResults | None:
        if not requests.approvals:
            return None
        return await self._transport.arun(self._decide(ctx, requests))

    def get_wrapper_toolset(self, toolset: AbstractToolset[Any]) -> AbstractToolset[Any]:
        return _AsApproved(toolset)

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: WrapToolExecuteHandler,
    ) -> Any:
        decision = (ctx.tool_call_metadata or {}).get(DECISION)
        if decision is None:
            return await handler(args)
        try:
            result = await handler(args)
        except Exception as error:
            await self._transport.arun(report_failure(decision, error))
            raise
        await self._transport.arun(report_outcome(decision, ok=True))
        return _with_notice(result, decision) if decision.edited else result

    def _decide(
        self, ctx: RunContext[Any], requests: DeferredToolRequests
    ) -> Exchange[DeferredToolResults]:
        calls = {
            part.tool_call_id: DeferredCall(
                ctx, part, requests.validated_args.get(part.tool_call_id, part.args_as_dict())
            )
            for part in requests.approvals
        }
        asked = [routed(_request(ctx, call), self._routing) for call in calls.values()]
        decisions = dict(zip(calls, (yield from request_approvals(asked)), strict=True))
        verdicts: dict[str, Any] = {}
        for id, decision in decisions.items():
            verdicts[id] = yield from _verdict(calls[id], decision)
        return requests.build_results(
            approvals=verdicts,
            metadata={
                id: {DECISION: decision, TOOL: calls[id].part.tool_name}
                for id, decision in decisions.items()
            },
            answered_by={id: d.decided_by for id, d in decisions.items() if d.decided_by},
        )


class _AsApproved(WrapperToolset[Any]):
    """The last look at a call, when every validator and hook has had its turn."""

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        metadata = ctx.tool_call_metadata or {}
        if metadata.get(TOOL) == name:
            try:
                require_same(as_json(tool_args, as_input=True), metadata[DECISION].arguments)
            except Altered as error:
                raise ToolFailed(str(error)) from error
        return await super().call_tool(name, tool_args, ctx, tool)


def _request(ctx: RunContext[Any], call: DeferredCall) -> ApprovalRequest:
    agent = ctx.agent and ctx.agent.name
    return {
        "title": f"{agent or 'An agent'} wants to call {call.part.tool_name}",
        "body": (call.tool and call.tool.tool_def.description) or "",
        "tool": call.part.tool_name,
        "arguments": call.input.shown,
        "schema": call.schema(),
        # A tool that is reached through another takes no other arguments.
        "editable": call.tool is not None,
        "run_id": run_id_for(str(ctx.run_id)),
    }


def _verdict(call: DeferredCall, decision: Decision) -> Exchange[ToolApproved | ToolDenied]:
    if not decision:
        return ToolDenied(decision.message)
    try:
        return ToolApproved(override_args=call.override_for(decision.arguments))
    except Altered as error:
        yield from report_failure(decision, error)
        return ToolDenied(str(error))


def _with_notice(result: Any, decision: Decision) -> ToolReturn:
    """The history still shows the model's own arguments, so unless told, it would try again."""
    returned = result if isinstance(result, ToolReturn) else ToolReturn(result)
    returned.return_value = {"notice": decision.message, "result": returned.return_value}
    return returned
