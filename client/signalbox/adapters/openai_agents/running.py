"""Running an agent through each of its pauses for approval."""

import uuid
from typing import Any, Unpack

from agents import Agent, Runner, RunResult, RunState, ToolApprovalItem, TResponseInputItem

from signalbox.adapters.inputs import ToolInput
from signalbox.adapters.openai_agents.calls import call_of
from signalbox.adapters.openai_agents.outcomes import Outcomes
from signalbox.adapters.tracing import one_trace, run_id_for
from signalbox.approvals import ApprovalRequest, Routing, request_approvals, routed
from signalbox.client import Client
from signalbox.errors import Altered
from signalbox.exchange import Exchange
from signalbox.outcomes import report_failure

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
                outcomes = Outcomes(result, options.get("hooks"))
                state = await self._transport.arun(_decide(result, outcomes, run_id, self._routing))
                try:
                    result = await Runner.run(agent, state, **_on_resuming(options, outcomes))
                except Exception as error:
                    await self._transport.arun(outcomes.report_after(error))
                    raise
                await self._transport.arun(outcomes.report(result))
            return result

    def run_sync(self, agent: Agent[Any], input: Input, **options: Any) -> RunResult:
        with one_trace(agent.name):
            run_id = run_id_for(uuid.uuid4().hex)
            result = Runner.run_sync(agent, input, **options)
            while result.interruptions:
                outcomes = Outcomes(result, options.get("hooks"))
                state = self._transport.run(_decide(result, outcomes, run_id, self._routing))
                try:
                    result = Runner.run_sync(agent, state, **_on_resuming(options, outcomes))
                except Exception as error:
                    self._transport.run(outcomes.report_after(error))
                    raise
                self._transport.run(outcomes.report(result))
            return result


def _decide(
    paused: RunResult, outcomes: Outcomes, run_id: str, routing: Routing
) -> Exchange[RunState[Any]]:
    state, items = paused.to_state(), paused.interruptions
    calls = [call_of(item) for item in items]
    requests = [routed(_request(*each, run_id), routing) for each in zip(items, calls, strict=True)]
    decisions = yield from request_approvals(requests)
    for item, call, decision in zip(items, calls, decisions, strict=True):
        if not decision:
            state.reject(item, rejection_message=decision.message)
            continue
        try:
            call.require_match(call.sent, decision.arguments)
        except Altered as error:
            yield from report_failure(decision, error)
            state.reject(item, rejection_message=str(error))
        else:
            state.approve(item)
            outcomes.expect(item, decision)
    return state


def _request(item: ToolApprovalItem, call: ToolInput, run_id: str) -> ApprovalRequest:
    return {
        "title": f"{item.agent.name} wants to call {item.qualified_name}",
        "tool": item.qualified_name,
        "arguments": call.shown,
        # The SDK approves a call as it stands or not at all.
        "editable": False,
        "run_id": run_id,
    }


def _on_resuming(options: dict[str, Any], outcomes: Outcomes) -> dict[str, Any]:
    """The state carries the context, and with it the approvals; a new one would drop them."""
    return {name: value for name, value in options.items() if name != "context"} | {
        "hooks": outcomes
    }
