"""Static breakpoints: `interrupt_before` and `interrupt_after`. They show only in the state."""

from collections.abc import Iterator, Mapping
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langgraph.prebuilt import ToolNode
from langgraph.types import StateSnapshot

from signalbox.adapters.langgraph.interrupts import Pause
from signalbox.adapters.langgraph.questions import Review, YesOrNo
from signalbox.adapters.langgraph.tools import Contents
from signalbox.arguments import as_json
from signalbox.exchange import Document


def stops_in(state: StateSnapshot) -> Iterator[StateSnapshot]:
    """The graph, or those of its subgraphs, with a node ahead that has asked nothing itself."""
    ahead = [task for task in state.tasks if task.name in state.next and task.result is None]
    for task in ahead:
        if isinstance(task.state, StateSnapshot):
            yield from stops_in(task.state)
    if any(not (task.interrupts or _has_begun(task.state)) for task in ahead):
        yield state


def has_breakpoints(contents: Contents, options: Document) -> bool:
    settings = [options.get("interrupt_before"), options.get("interrupt_after")]
    for graph in contents.graphs():
        settings += [graph.interrupt_before_nodes, graph.interrupt_after_nodes]
    return any(settings)


def read_stop(stop: StateSnapshot, contents: Contents) -> Pause:
    """A card for each tool call that comes next, or else one that shows the state."""
    tool_nodes = {
        name
        for graph in contents.graphs()
        for name, node in graph.nodes.items()
        if isinstance(node.bound, ToolNode)
    }
    values = stop.values if isinstance(stop.values, Mapping) else {"state": stop.values}
    if set(stop.next) <= tool_nodes and (calls := list(_unanswered_calls(values))):
        return Pause([Review(contents, call, ["approve"]) for call in calls])
    card = {
        "title": f"{contents.name or 'An agent'} wants to run {', '.join(sorted({*stop.next}))}",
        "arguments": {name: _shown(value) for name, value in values.items()},
    }
    return Pause([YesOrNo(card, can_refuse=False)])


def _has_begun(subgraph: Any) -> bool:
    return isinstance(subgraph, StateSnapshot) and bool(subgraph.next)


def _unanswered_calls(values: Mapping[str, Any]) -> Iterator[Document]:
    for messages in filter(_is_conversation, values.values()):
        answered = set()
        for message in reversed(messages):
            if isinstance(message, ToolMessage):
                answered.add(message.tool_call_id)
            elif isinstance(message, AIMessage):
                for call in message.tool_calls:
                    if call["id"] not in answered:
                        yield {**call, "tool_call_id": call["id"]}
                break


def _shown(value: Any) -> Any:
    if not _is_conversation(value):
        return as_json(value)
    return [
        as_json(message.model_dump(include={"type", "content", "tool_calls"})) for message in value
    ]


def _is_conversation(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, BaseMessage) for each in value)
