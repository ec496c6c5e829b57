"""Giving each of a ToolNode's calls a task of its own.

A ToolNode runs all its calls in one task. LangGraph replays that task after every interrupt and
hands out the answers by position, so a finished call would run again, and an answer could go to
another call. It has no hook for this, so `ToolNode.invoke` and `ainvoke` are wrapped. Outside
`Approvals` the wrappers do nothing.
"""

import asyncio
from collections.abc import Iterator, Mapping
from concurrent.futures import wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableConfig
from langgraph.config import get_config
from langgraph.errors import GraphInterrupt
from langgraph.func import entrypoint, task
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Send

from signalbox.adapters.langgraph.tools import Contents

_contents: ContextVar[Contents | None] = ContextVar("signalbox_contents", default=None)
_invoke, _ainvoke = ToolNode.invoke, ToolNode.ainvoke


@contextmanager
def separate_calls(contents: Contents) -> Iterator[None]:
    ToolNode.invoke, ToolNode.ainvoke = _invoke_each, _ainvoke_each  # type: ignore[assignment,method-assign]
    token = _contents.set(contents)
    try:
        yield
    finally:
        _contents.reset(token)


def _invoke_each(
    node: ToolNode, input: Any, config: RunnableConfig | None = None, **options: Any
) -> Any:
    if len(parts := _parts(node, input)) < 2:
        return _invoke(node, input, config, **options)
    settings = _own_settings(config)

    def tool_call(position: int) -> Any:
        return _invoke(node, parts[position], _config_with(settings), **options)

    if _must_take_turns():
        return _joined([entrypoint()(tool_call).invoke(n) for n in range(len(parts))])
    futures = [task(tool_call)(n) for n in range(len(parts))]
    wait(futures)
    return _joined(_results(futures))


async def _ainvoke_each(
    node: ToolNode, input: Any, config: RunnableConfig | None = None, **options: Any
) -> Any:
    if len(parts := _parts(node, input)) < 2:
        return await _ainvoke(node, input, config, **options)
    settings = _own_settings(config)

    async def tool_call(position: int) -> Any:
        return await _ainvoke(node, parts[position], _config_with(settings), **options)

    if _must_take_turns():
        return _joined([await entrypoint()(tool_call).ainvoke(n) for n in range(len(parts))])
    futures: list[Any] = [task(tool_call)(n) for n in range(len(parts))]
    await asyncio.gather(*futures, return_exceptions=True)
    return _joined(_results(futures))


def _results(futures: list[Any]) -> list[Any]:
    """LangGraph reports only what the node raises, so that must hold every call's interrupts."""
    errors = [error for future in futures if (error := future.exception())]
    for error in errors:
        # One with no interrupts is a subgraph's breakpoint, which the others would hide.
        if not (isinstance(error, GraphInterrupt) and error.args[0]):
            raise error
    if errors:
        raise GraphInterrupt([each for error in errors for each in error.args[0]])
    return [future.result() for future in futures]


def _must_take_turns() -> bool:
    """A node that waits for its tasks holds a worker, and there may be none left to run them."""
    config = get_config()
    is_one_of_many = not isinstance(config["metadata"]["langgraph_path"][1], str)
    return is_one_of_many or bool(config.get("max_concurrency"))


def _own_settings(config: RunnableConfig | None) -> dict[str, Any]:
    """What the node's caller added to the config. A task inherits the rest."""
    inherited, given = get_config()["configurable"], (config or {}).get("configurable", {})
    return {name: value for name, value in given.items() if value is not inherited.get(name)}


def _config_with(settings: dict[str, Any]) -> RunnableConfig:
    config = get_config()
    return {**config, "configurable": config["configurable"] | settings}


def _parts(node: ToolNode, input: Any) -> list[Any]:
    """An input for each call, in the forms that a ToolNode takes."""
    if (contents := _contents.get()) is None:
        return []
    contents.add(node)
    match input:
        case {"__type": "tool_call_with_context", "tool_call": call}:
            contents.sent[call["id"]] = call["args"]
            return []
        case [*_, {"type": "tool_call"}]:
            contents.sent |= {call["id"]: call["args"] for call in input}
            return [[call] for call in input]
        case list():
            return [
                [
                    each.model_copy(update={"tool_calls": [call]}) if each is last else each
                    for each in input
                ]
                for last in _last_reply(input)
                for call in last.tool_calls
            ]
    state = input if isinstance(input, Mapping) else getattr(input, "__dict__", {})
    if not any(len(last.tool_calls) > 1 for each in state.values() for last in _last_reply(each)):
        return []
    # Given nothing to call, the node answers under the one key that it reads.
    [key] = _invoke(node, {name: [AIMessage("")] for name in state})
    return [
        {"__type": "tool_call_with_context", "tool_call": call, "state": input}
        for last in _last_reply(state[key])
        for call in last.tool_calls
    ]


def _last_reply(messages: Any) -> list[AIMessage]:
    if not isinstance(messages, list | tuple):
        return []
    return [each for each in messages if isinstance(each, AIMessage)][-1:]


def _joined(outputs: list[Any]) -> Any:
    """The outputs as the node gives them when it makes all the calls at once."""
    if all(isinstance(each, dict) for each in outputs):
        [key] = outputs[0]
        return {key: [message for each in outputs for message in each[key]]}
    updates: list[Any] = []
    for each in outputs:
        has_commands = isinstance(each, list) and any(isinstance(u, Command) for u in each)
        updates += each if has_commands else [each]
    if not any(isinstance(each, Command) for each in updates):
        return [message for each in updates for message in each]
    # The first command to the parent ends the node, so there must be only one.
    handoffs = list(filter(_is_handoff, updates))
    sends = [send for each in handoffs for send in each.goto]
    others = [each for each in updates if not _is_handoff(each)]
    return others + [replace(each, goto=sends) for each in handoffs[:1]]


def _is_handoff(update: Any) -> bool:
    match update:
        case Command(graph=Command.PARENT, goto=list(targets)):
            return all(isinstance(each, Send) for each in targets)
    return False
