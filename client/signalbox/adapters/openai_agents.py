"""The OpenAI Agents SDK: `Approvals().run(agent, input)` in place of `Runner.run`."""

import json
import uuid
from typing import Any, Unpack

from agents import Agent, Runner, RunResult, RunState, ToolApprovalItem, TResponseInputItem

from signalbox.adapters.tracing import current_trace_id, one_trace
from signalbox.approvals import ApprovalRequest, Routing, request_approvals, routed
from signalbox.client import Client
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
            result = await Runner.run(agent, input, **options)
            while result.interruptions:
                state = await self._transport.arun(self._decide(result))
                result = await Runner.run(agent, state, **_on_resuming(options))
            return result

    def run_sync(self, agent: Agent[Any], input: Input, **options: Any) -> RunResult:
        with one_trace(agent.name):
            result = Runner.run_sync(agent, input, **options)
            while result.interruptions:
                state = self._transport.run(self._decide(result))
                result = Runner.run_sync(agent, state, **_on_resuming(options))
            return result

    def _decide(self, result: RunResult) -> Exchange[RunState[Any]]:
        state = result.to_state()
        decisions = yield from request_approvals([*map(self._request, result.interruptions)])
        for item, decision in zip(result.interruptions, decisions, strict=True):
            if decision and not decision.edited:
                state.approve(item)
            else:
                state.reject(item, rejection_message=decision.message)
        return state

    def _request(self, item: ToolApprovalItem) -> ApprovalRequest:
        request: ApprovalRequest = {
            # Call ids are not unique on every model server, and this run is never replayed.
            "key": f"openai-agents:{uuid.uuid4().hex}",
            "title": f"{item.agent.name} wants to call {item.qualified_name}",
            "tool": item.qualified_name,
            "arguments": _arguments_of(item),
            # The SDK approves a call as it stands or not at all.
            "editable": False,
            "run_id": current_trace_id(),
        }
        return routed(request, self._routing)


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
