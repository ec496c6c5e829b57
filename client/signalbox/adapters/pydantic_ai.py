"""Pydantic AI: `Agent(..., capabilities=[Approvals()])`."""

from typing import Any, Unpack

from pydantic_ai import (
    DeferredToolRequests,
    DeferredToolResults,
    RunContext,
    ToolApproved,
    ToolCallPart,
    ToolDefinition,
    ToolDenied,
    ToolReturn,
)
from pydantic_ai.capabilities import AbstractCapability, WrapToolExecuteHandler

from signalbox.adapters.tracing import run_id_for
from signalbox.approvals import (
    ApprovalRequest,
    Routing,
    report_failure,
    report_outcome,
    request_approvals,
    routed,
)
from signalbox.arguments import schema_like
from signalbox.client import Client
from signalbox.decisions import Decision
from signalbox.exchange import Document

DECISION = "signalbox.decision"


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
        asked = [self._request(ctx, call, requests) for call in requests.approvals]
        decided = await self._transport.arun(request_approvals(asked))
        decisions = dict(zip((c.tool_call_id for c in requests.approvals), decided, strict=True))
        return requests.build_results(
            approvals={call: _verdict(decision) for call, decision in decisions.items()},
            metadata={call: {DECISION: decision} for call, decision in decisions.items()},
            answered_by={call: d.decided_by for call, d in decisions.items() if d.decided_by},
        )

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

    def _request(
        self, ctx: RunContext[Any], call: ToolCallPart, requests: DeferredToolRequests
    ) -> ApprovalRequest:
        tool = ctx.tools.get(call.tool_name)
        # The validated arguments are what the tool will get: coerced, and with their defaults.
        arguments = requests.validated_args.get(call.tool_call_id, call.args_as_dict())
        agent = ctx.agent and ctx.agent.name
        request: ApprovalRequest = {
            # Some model servers number each reply's calls from zero, so the id alone can repeat.
            "key": f"pydantic-ai:{ctx.run_id}:{ctx.run_step}:{call.tool_call_id}",
            "title": f"{agent or 'An agent'} wants to call {call.tool_name}",
            "body": (tool and tool.description) or "",
            "tool": call.tool_name,
            "arguments": arguments,
            "schema": _schema_for(arguments, tool),
            "editable": True,
            "run_id": run_id_for(str(ctx.run_id)),
        }
        return routed(request, self._routing)


def _schema_for(arguments: Document, tool: ToolDefinition | None) -> Document:
    """The tool's schema, unless the model sees other names: aliases, or a lone model's fields."""
    if tool and arguments.keys() <= tool.parameters_json_schema.get("properties", {}).keys():
        return tool.parameters_json_schema
    return schema_like(arguments, {})


def _verdict(decision: Decision) -> ToolApproved | ToolDenied:
    if not decision:
        return ToolDenied(decision.message)
    return ToolApproved(override_args=decision.arguments if decision.edited else None)


def _with_notice(result: Any, decision: Decision) -> ToolReturn:
    """The history still shows the model's own arguments, so unless told, it would try again."""
    returned = result if isinstance(result, ToolReturn) else ToolReturn(result)
    returned.return_value = {"notice": decision.message, "result": returned.return_value}
    return returned
