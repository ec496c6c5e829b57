"""Which tools a run has, and how each looks to the model."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from brains import ParameterSpec, ToolSpec
from brains.support import why_unsupported
from brains.tools import SystemCall
from core.errors import Forbidden, Invalid, NotFound
from runner.conversation import RequestedCall
from runner.providers.terms import OfferedTool
from runner.session import Session
from runner.tools.registry import TOOLS

_JSON_TYPES = {"int": "integer", "decimal": "number", "boolean": "boolean"}
_ANY_JSON = ["object", "array", "string", "number", "boolean"]
_FORMAT_HINTS = {
    "date": "A date, as YYYY-MM-DD.",
    "datetime": "A date and time, in ISO 8601.",
    "json": "JSON, as a string.",
}


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    # The JSON Schema of the arguments that a model supplies.
    schema: dict[str, Any]


def tool_for(session: Session, call: RequestedCall) -> Tool:
    """The tool that this call may use, or the reason that it may not."""
    granted = (*session.workflow.tools, *session.workflow.available_tools)
    if not call.variable and call.name not in granted:
        others = f"Its tools are: {', '.join(granted)}." if granted else "It has no tools."
        raise Forbidden(f"This workflow does not grant the tool '{call.name}'. {others}")
    if reason := why_unsupported(session.definition, call.name):
        raise Invalid(reason)
    if not (tool := _find(session, call.name)):
        raise NotFound(f"This brain has no tool named '{call.name}'.")
    needs_loading = not (call.variable or tool.spec.system)
    if needs_loading and call.name not in _names_in_view(session):
        raise Forbidden(
            f"The tool '{call.name}' is not loaded yet. Load a skill that lists it with get_skill, "
            "or look it up with find_available_tools, and then call it again."
        )
    return tool


def schema_to_edit(session: Session, tool: Tool) -> dict[str, Any]:
    """Its schema as an approver meets it, once the arguments have been converted."""
    properties = dict(tool.schema["properties"])
    zone = f"Sent in UTC (Z). A time with no offset is read as {session.run.brain.zone} time."
    for parameter in tool.spec.parameters:
        if tool.spec.system or not parameter.is_exposed:
            continue
        if parameter.type == "json":
            properties[parameter.name] = {"type": _ANY_JSON, "description": parameter.description}
        elif parameter.type == "datetime":
            description = f"{parameter.description} {zone}".strip()
            properties[parameter.name] = {"type": "string", "description": description}
    return tool.schema | {"properties": properties}


def offered_tools(session: Session) -> list[OfferedTool]:
    return [
        OfferedTool(tool.spec.name, tool.spec.description, tool.schema)
        for tool in _in_view(session)
        if not tool.spec.native
    ]


def native_tools(session: Session) -> list[str]:
    if session.endpoint.provider != "anthropic":
        return []
    return sorted({tool.spec.native.type for tool in _in_view(session) if tool.spec.native})


def promoted_by(session: Session, tool: Tool, arguments: dict[str, Any], output: str) -> list[str]:
    """The available tools that come into view through this call."""
    match tool.spec.system:
        case SystemCall(tool="get_skill"):
            code = str(arguments.get("code", ""))
            return list(session.definition.tools_promoted_by(session.workflow, code))
        case SystemCall(tool="find_available_tools"):
            words = set(re.findall(r"[\w-]+", output))
            return [name for name in session.workflow.available_tools if name in words]
    return []


def omissions(session: Session) -> list[str]:
    """Notes on what the workflow asks for and this run will go without."""
    workflow, provider = session.workflow, session.endpoint.provider
    tools = {name: _find(session, name) for name in (*workflow.tools, *workflow.available_tools)}
    notes = [
        f"The tool {name} was left out: this brain does not define it."
        for name, tool in tools.items()
        if not tool and not why_unsupported(session.definition, name)
    ]
    notes += [
        f"Left out of the tool {name}, because Signalbox does not support it: "
        f"the parameter {parameter.name}."
        for name, tool in tools.items()
        for parameter in (_lacking(tool.spec) if tool else ())
    ]
    if provider != "anthropic":
        lacking = [f"the native tool {name}" for name, t in tools.items() if t and t.spec.native]
        if workflow.caching and provider == "openai":
            lacking.append(f"caching: {workflow.caching}")
        notes += [f"Left out, because {provider} does not support it: {it}." for it in lacking]
    return notes


def _names_in_view(session: Session) -> list[str]:
    return list(dict.fromkeys([*session.workflow.tools, *session.conversation.promoted_tools]))


def _in_view(session: Session) -> list[Tool]:
    return [tool for name in _names_in_view(session) if (tool := _find(session, name))]


def _find(session: Session, name: str) -> Tool | None:
    spec = session.definition.tools.get(name)
    if spec is None and name in TOOLS:
        spec = ToolSpec(
            name=name, description=TOOLS[name].description, system=SystemCall(tool=name)
        )
    return Tool(spec, _schema_of(spec)) if spec else None


def _schema_of(spec: ToolSpec) -> dict[str, Any]:
    is_built_in = spec.system and spec.system.tool in TOOLS
    built_in = _built_in_schema(spec.system.tool) if spec.system and is_built_in else {}
    if built_in and not spec.parameters:
        return built_in
    exposed = [p for p in spec.parameters if p.is_exposed and p not in _lacking(spec)]
    properties = {parameter.name: _property_of(parameter) for parameter in exposed}
    required = [parameter.name for parameter in exposed if parameter.required]
    # A declaration narrows a system tool, but cannot leave out what every call needs.
    covered = {name for parameter in spec.parameters for name in (parameter.name, parameter.key)}
    for name in built_in.get("required", ()):
        if name not in covered:
            properties[name] = built_in["properties"][name]
            required.append(name)
    definitions = {"$defs": built_in["$defs"]} if "$defs" in built_in else {}
    shape = {"properties": properties, "required": required, "additionalProperties": False}
    return {"type": "object", **shape, **definitions}


def _lacking(spec: ToolSpec) -> list[ParameterSpec]:
    """What a declaration offers the model and its system tool would refuse."""
    if not spec.system or spec.system.tool not in TOOLS:
        return []
    taken = _built_in_schema(spec.system.tool)["properties"]
    return [p for p in spec.parameters if p.is_exposed and p.key not in taken]


@cache
def _built_in_schema(name: str) -> dict[str, Any]:
    return {"properties": {}} | TOOLS[name].schema()


def _property_of(parameter: ParameterSpec) -> dict[str, str]:
    description = f"{parameter.description} {_FORMAT_HINTS.get(parameter.type, '')}".strip()
    return {"type": _JSON_TYPES.get(parameter.type, "string"), "description": description}
