"""Finding a graph's tools, to learn what each would make of a call's arguments."""

import inspect
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_function
from langchain_core.utils.pydantic import get_fields
from langgraph.prebuilt import ToolNode
from langgraph.pregel import Pregel

from signalbox.adapters.inputs import ToolInput
from signalbox.arguments import as_json
from signalbox.exchange import Document

Graph = Pregel[Any, Any, Any, Any]


class Contents:
    """The graphs and tools within a graph, however deep."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.name = None if graph.name == "LangGraph" else graph.name
        self.sent: dict[str | None, Document] = {}
        """The model's own arguments, by the id of each call that has reached a ToolNode."""

    @cached_property
    def _found(self) -> dict[int, Any]:
        found: dict[int, Any] = {}
        _explore(self._graph, found)
        return found

    def add(self, node: ToolNode) -> None:
        """One that is running, which no search may have reached."""
        _explore(node, self._found)

    def graphs(self) -> list[Graph]:
        return [each for each in list(self._found.values()) if isinstance(each, Pregel)]

    def input_of(self, name: str, sent: Document) -> ToolInput:
        return ToolInput(sent, partial(self._convert, name))

    def schema_of(self, name: str) -> Document | None:
        """So that an edit which the tool would refuse is refused on the card, while it waits."""
        for tool in self._named(name):
            return convert_to_openai_function(tool).get("parameters")
        return None

    def with_field_names(self, name: str, input: Document) -> Document:
        """A per-call edit is checked against a copy of the tool's schema that has no aliases."""
        return input | {
            field_name: input[field.alias]
            for tool in self._named(name)
            if isinstance(tool.args_schema, type)
            for field_name, field in get_fields(tool.args_schema).items()
            if field.alias and field.alias in input and field_name not in input
        }

    def _named(self, name: str) -> list[BaseTool]:
        found = list(self._found.values())
        return [each for each in found if isinstance(each, BaseTool) and each.name == name]

    def _convert(self, name: str, input: Document) -> Any:
        # An interrupt names its tool, but not its graph.
        schemas = {id(tool.args_schema): tool for tool in self._named(name)}
        if len(schemas) < 2:
            return next((_received(tool, input) for tool in schemas.values()), input)
        results = []
        for tool in schemas.values():
            with suppress(Exception):
                results.append(_received(tool, input))
        if not results or any(each != results[0] for each in results):
            raise ValueError(f"Several tools are named {name}, and they don't agree on these.")
        return results[0]


def _received(tool: BaseTool, input: Document) -> Any:
    schema, offered = tool.args_schema, tool.tool_call_schema
    if not (isinstance(schema, type) and isinstance(offered, type)):
        return as_json(input)  # A JSON Schema is not applied.
    # What the graph injects, such as its state, is no part of the call.
    injected = get_fields(schema).keys() - get_fields(offered).keys()
    relaxed = dict.fromkeys(injected) | {"__annotations__": dict.fromkeys(injected, Any)}
    model = type(schema.__name__, (schema,), relaxed) if injected else schema
    given = {name: value for name, value in input.items() if name not in injected}
    received = as_json(model(**given), as_input=True)
    return {name: value for name, value in received.items() if name not in injected}


def _explore(thing: Any, found: dict[int, Any]) -> None:
    if isinstance(thing, Runnable) and id(thing) not in found:
        found[id(thing)] = thing
        for each in _within(thing):
            _explore(each, found)


def _within(thing: Runnable[Any, Any]) -> Iterator[Any]:
    if isinstance(thing, Pregel):
        for node in thing.nodes.values():
            yield from (node.bound, *node.subgraphs)
    elif isinstance(thing, ToolNode):
        yield from thing.tools_by_name.values()
    else:
        yield vars(thing).get("bound")
        for attribute in ("func", "afunc", "coroutine"):
            if inspect.isfunction(function := vars(thing).get(attribute)):
                yield from _used_by(function)


def _used_by(function: Any) -> Iterator[Any]:
    """A node or a tool may call a graph, or a tool, by name or from a table."""
    with suppress(ValueError):  # One of its variables has no value yet.
        names = inspect.getclosurevars(function)
        for value in (*names.nonlocals.values(), *names.globals.values()):
            if isinstance(value, dict):
                yield from list(value.values())
            else:
                yield from value if isinstance(value, list | tuple) else [value]
