"""Learning how each approved call went.

The SDK turns a failure into text for the model, which may be any text, and has no hook for it.
So the functions that write that text are wrapped, to note that they were called.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from agents import (
    Agent,
    FunctionTool,
    RunContextWrapper,
    RunHooks,
    RunResult,
    Tool,
    ToolApprovalItem,
    ToolCallOutputItem,
    default_tool_error_function,
)
from agents.lifecycle import RunHooksBase
from agents.tool import (
    default_tool_timeout_error_message,
    resolve_function_tool_failure_error_function,
    set_function_tool_failure_error_function,
)

from signalbox.adapters.openai_agents.calls import tool_of
from signalbox.decisions import Decision
from signalbox.exchange import Exchange
from signalbox.outcomes import report_outcome

_CALL, _WRAPPED = "_signalbox_call", "_signalbox_wrapped"


@dataclass
class _Call:
    decision: Decision
    tool: FunctionTool
    has_started: bool = False
    has_ended: bool = False
    failure: str = ""


class Outcomes(RunHooks[Any]):
    """The hooks of one resumption of a run. They pass everything on to the caller's own."""

    def __init__(self, paused: RunResult, hooks: RunHooks[Any] | None) -> None:
        self._paused = paused
        self._hooks = hooks or RunHooks()
        self._calls: dict[str | None, _Call] = {}
        for name in vars(RunHooksBase).keys() - vars(Outcomes).keys():
            if name.startswith("on_"):
                setattr(self, name, getattr(self._hooks, name))

    def expect(self, item: ToolApprovalItem, decision: Decision) -> None:
        # A run's hooks hear nothing from inside an agent that is called as a tool.
        if item.agent is self._paused.last_agent and (tool := tool_of(item)):
            self._calls[item.call_id] = _Call(decision, tool)

    async def on_tool_start(
        self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool
    ) -> None:
        call = self._calls.get(getattr(context, "tool_call_id", ""))
        # A model server may use the same id again in a later turn.
        if (
            call
            and not call.has_started
            and isinstance(tool, FunctionTool)
            and call.tool.name == tool.name
        ):
            call.has_started = True
            setattr(context, _CALL, call)
            _watch(tool, getattr(context, "run_config", None))
        await self._hooks.on_tool_start(context, agent, tool)

    async def on_tool_end(
        self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool, result: Any
    ) -> None:
        _note_output(context, result)
        await self._hooks.on_tool_end(context, agent, tool, result)

    def report(self, resumed: RunResult) -> Exchange[None]:
        outputs = [
            item.call_id for item in resumed.new_items if isinstance(item, ToolCallOutputItem)
        ]
        earlier = sum(isinstance(item, ToolCallOutputItem) for item in self._paused.new_items)
        for call_id, call in self._calls.items():
            if call.has_ended or (call_id in outputs[earlier:] and not call.has_started):
                yield from _report(call, otherwise="A guardrail stopped the call before it ran.")

    def report_after(self, error: Exception) -> Exchange[None]:
        for call in self._calls.values():
            when = "during the call, which may have had an effect" if call.has_started else "first"
            yield from _report(call, otherwise=f"{type(error).__name__} ended the run {when}.")


def _report(call: _Call, *, otherwise: str) -> Exchange[None]:
    failure = call.failure if call.has_ended else otherwise
    return report_outcome(call.decision, ok=not failure, detail=failure)


def _watch(tool: FunctionTool, run_config: Any) -> None:
    """In place, since a paused run holds these very objects. Other runs see no difference."""
    on_failure = resolve_function_tool_failure_error_function(tool)
    # The SDK knows its own function by identity, so that one is recognised by its text instead.
    if on_failure and on_failure is not default_tool_error_function:
        set_function_tool_failure_error_function(tool, _noting(on_failure, _note_error))
    if tool.timeout_error_function:
        tool.timeout_error_function = _noting(tool.timeout_error_function, _note_error)
    for guardrail in tool.tool_output_guardrails or ():  # It may replace what the tool said.
        guardrail.guardrail_function = _noting(
            guardrail.guardrail_function, lambda data: _note_output(data.context, data.output)
        )
    if run_config and run_config.tool_error_formatter:
        run_config.tool_error_formatter = _noting(
            run_config.tool_error_formatter, lambda args: _note_error(args.run_context, args.error)
        )


def _noting(function: Callable[..., Any], note: Callable[..., None]) -> Callable[..., Any]:
    if getattr(function, _WRAPPED, False):
        return function

    @functools.wraps(function)
    def wrapped(*args: Any) -> Any:
        note(*args)
        return function(*args)

    setattr(wrapped, _WRAPPED, True)
    return wrapped


def _note_error(context: RunContextWrapper[Any], error: Exception | None) -> None:
    if error and (call := getattr(context, _CALL, None)):
        # Only its kind: the SDK too keeps an exception's own words out of what it sends.
        call.failure = f"The call failed with {type(error).__name__}."


def _note_output(context: RunContextWrapper[Any], output: object) -> None:
    call: _Call | None = getattr(context, _CALL, None)
    if call is None or call.has_ended:
        return
    call.has_ended = True
    stock_failures = (
        default_tool_error_function(context, Exception()),
        default_tool_timeout_error_message(
            tool_name=call.tool.name, timeout_seconds=call.tool.timeout_seconds or 0
        ),
    )
    if isinstance(output, str) and output.startswith(stock_failures):
        call.failure = output
