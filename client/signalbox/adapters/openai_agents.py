"""The OpenAI Agents SDK: `Approvals().run(agent, input)` in place of `Runner.run`."""

import json
import uuid
from typing import Any, Unpack

from agents import (
    Agent,
    FunctionTool,
    Runner,
    RunResult,
    RunState,
    ToolApprovalItem,
    ToolCallOutputItem,
    TResponseInputItem,
    default_tool_error_function,
)
from agents.tool import resolve_function_tool_failure_error_function

from signalbox.adapters.tracing import one_trace, run_id_for
from signalbox.approvals import ApprovalRequest, Routing, report_outcome, request_approvals, routed
from signalbox.client import Client
from signalbox.decisions import Decision
from signalbox.exchange import Document, Exchange

Input = str | list[TResponseInputItem] | RunState[Any]


class Approvals:
    """Runs an agent to its end, sending each call that needs approval to Signalbox."""

    def __init__(self, signalbox: Client | None = None, **routing: Unpack[Routing]) -> None:
        self._transport = (signalbox or Client()).transport
        self._routing = routing

    async def run(self, agent: Agent[Any], input: Input, **options: Any) -> RunResult:
        """Takes the options of `Runner.run`."""
        with one_trace(agent.name):
            run_id = run_id_for(uuid.uuid4().hex)
            result = await Runner.run(agent, input, **options)
            while result.interruptions:
                pause = _Pause(result, options)
                state = await self._transport.arun(pause.decide(run_id, self._routing))
                result = await Runner.run(agent, state, **_on_resuming(options))
                await self._transport.arun(pause.report_outcomes(result))
            return result

    def run_sync(self, agent: Agent[Any], input: Input, **options: Any) -> RunResult:
        with one_trace(agent.name):
            run_id = run_id_for(uuid.uuid4().hex)
            result = Runner.run_sync(agent, input, **options)
            while result.interruptions:
                pause = _Pause(result, options)
                state = self._transport.run(pause.decide(run_id, self._routing))
                result = Runner.run_sync(agent, state, **_on_resuming(options))
                self._transport.run(pause.report_outcomes(result))
            return result


class _Pause:
    """The calls that a run has stopped for."""

    def __init__(self, result: RunResult, options: dict[str, Any]) -> None:
        self._result = result
        self._earlier_outputs = len(_outputs_in(result))
        self._errors_are_reworded = getattr(options.get("run_config"), "tool_error_formatter", None)
        self._approved: dict[str | None, Decision] = {}

    def decide(self, run_id: str, routing: Routing) -> Exchange[RunState[Any]]:
        state, items = self._result.to_state(), self._result.interruptions
        requests = [routed(_request(item, run_id), routing) for item in items]
        for item, decision in zip(items, (yield from request_approvals(requests)), strict=True):
            if not decision or decision.edited:
                state.reject(item, rejection_message=decision.message)
                continue
            state.approve(item)
            if _fails_recognisably(item) and not self._errors_are_reworded:
                self._approved[item.call_id] = decision
        return state

    def report_outcomes(self, resumed: RunResult) -> Exchange[None]:
        failure = default_tool_error_function(resumed.context_wrapper, Exception())
        for item in _outputs_in(resumed)[self._earlier_outputs :]:
            if decision := self._approved.pop(item.call_id, None):
                failed = isinstance(item.output, str) and item.output.startswith(failure)
                yield from report_outcome(decision, ok=not failed, detail=failure if failed else "")


def _request(item: ToolApprovalItem, run_id: str) -> ApprovalRequest:
    return {
        # Call ids are not unique on every model server, and this run is never replayed.
        "key": f"openai-agents:{uuid.uuid4().hex}",
        "title": f"{item.agent.name} wants to call {item.qualified_name}",
        "tool": item.qualified_name,
        "arguments": _arguments_of(item),
        # The SDK approves a call as it stands or not at all.
        "editable": False,
        "run_id": run_id,
    }


def _outputs_in(result: RunResult) -> list[ToolCallOutputItem]:
    return [item for item in result.new_items if isinstance(item, ToolCallOutputItem)]


def _fails_recognisably(item: ToolApprovalItem) -> bool:
    """The SDK turns a failure into text. Where that may be any text, the card claims nothing."""
    return any(
        isinstance(tool, FunctionTool)
        and tool.qualified_name == item.qualified_name
        and resolve_function_tool_failure_error_function(tool)
        in (None, default_tool_error_function)
        and not (tool.timeout_seconds or tool.tool_input_guardrails or tool.tool_output_guardrails)
        for tool in item.agent.tools
    )


def _on_resuming(options: dict[str, Any]) -> dict[str, Any]:
    """The state carries the context, and with it the approvals; a new one would drop them."""
    return {name: value for name, value in options.items() if name != "context"}


def _arguments_of(item: ToolApprovalItem) -> Document:
    if item.arguments is None:
        # A shell or patch call has no `arguments`: what it would do is in the call itself.
        raw = item.raw_item
        return dict(raw) if isinstance(raw, dict) else raw.model_dump(mode="json")
    try:
        parsed = json.loads(item.arguments, parse_constant=str)
    except ValueError:
        parsed = None
    return parsed if isinstance(parsed, dict) else {"input": item.arguments}
