"""The arguments of an `api` or `workflow` tool, in the form in which they are shown and sent."""

from collections.abc import Mapping
from typing import Any

from brains.conversion import Converter, as_text
from brains.definition import BrainDefinition
from brains.tools import PATH_PLACEHOLDER, ParameterSpec, ToolSpec
from core.errors import Invalid
from core.text import reveal


def final_arguments(
    brain: BrainDefinition, tool: ToolSpec, given: Mapping[str, Any], converter: Converter
) -> dict[str, Any]:
    """Converted and complete, or else a refusal whose field is the argument at fault."""
    exposed = {parameter.name: parameter for parameter in tool.parameters if parameter.is_exposed}
    if unknown := sorted(given.keys() - exposed.keys()):
        raise Invalid(f"{tool.name} takes no such argument.", field=reveal(unknown[0][:80]))
    arguments = {
        name: converter.convert(exposed[name], value)
        for name, value in given.items()
        if not is_left_out(exposed[name], value)
    }
    connector = brain.connectors.get(tool.api.connector) if tool.api else None
    address = f"{connector.url if connector else ''}/{tool.api.path}" if tool.api else ""
    in_path = PATH_PLACEHOLDER.findall(address.partition("?")[0])
    defaults = {each.destination for each in connector.request_defaults} if connector else set()
    for name, parameter in exposed.items():
        if parameter.required and name not in arguments:
            raise Invalid("This argument is required.", field=name)
        has_default = name not in arguments and parameter.destination in defaults
        if parameter.key in in_path and not has_default:
            path_segment(arguments.get(name, ""), field=name)
    return arguments


def is_left_out(parameter: ParameterSpec | None, value: Any) -> bool:
    """Models fill an optional number or date that they have no use for with null or ""."""
    may_be_blank = parameter and not parameter.required and parameter.type != "string"
    return value is None or bool(value == "" and may_be_blank)


def path_segment(value: Any, *, field: str) -> str:
    text = as_text(value)
    if not text.strip().strip("."):  # Dots alone would climb the path.
        raise Invalid("The address needs a value for this argument.", field=field)
    return text
