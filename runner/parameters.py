"""From the arguments a model sent to the values that a tool receives."""

from typing import Any

from approvals.arguments import parse_exactly
from brains import ParameterSpec
from brains.arguments import final_arguments, is_left_out
from brains.conversion import Converter, as_text, not_convertible
from core.errors import Invalid
from runner.conversation import RequestedCall
from runner.session import Session
from runner.toolbox import Tool


def accepted_arguments(session: Session, tool: Tool, call: RequestedCall) -> dict[str, Any]:
    """The arguments that count, already in their final form, so an approver sees what will run."""
    if isinstance(call.arguments, str):
        raise Invalid("The arguments must be one JSON object, with no NUL characters. Try again.")
    declared = {parameter.name: parameter for parameter in tool.spec.parameters}
    if tool.spec.system and not declared:
        return call.arguments
    offered = tool.schema["properties"]
    hidden = {n for p in declared.values() if not p.is_exposed for n in (p.name, p.key)}
    unknown = sorted(call.arguments.keys() - offered.keys() - hidden)
    if unknown and tool.spec.system:
        known = f"Use {', '.join(offered)}." if offered else "It takes none."
        raise Invalid(f"{call.name} has no parameter named {', '.join(unknown)}. {known}")
    given = {
        name: value
        for name, value in call.arguments.items()
        if name in offered and not is_left_out(declared.get(name), value)
    }
    if tool.spec.system:
        return given  # A system tool checks its own arguments, and must see them unaltered.
    given = {name: _decoded(declared[name], value) for name, value in given.items()}
    # An input tool's arguments are its author's.
    converter = Converter(session.run.brain.zone, is_for_model=not call.variable)
    return final_arguments(session.definition, tool.spec, given, converter)


def bound_values(
    session: Session, tool: Tool, arguments: dict[str, Any]
) -> list[tuple[ParameterSpec, Any]]:
    """Each parameter that has a value, fixed, bound or supplied, and the connector's defaults."""
    values = ((p, _value_of(session, tool, p, arguments)) for p in tool.spec.parameters)
    own = [(parameter, value) for parameter, value in values if value is not None]
    connector = (
        session.definition.connectors.get(tool.spec.api.connector) if tool.spec.api else None
    )
    filled = {parameter.destination for parameter, _ in own}
    return own + [
        (default, _value_of(session, tool, default, {}))
        for default in (connector.request_defaults if connector else ())
        if default.destination not in filled
    ]


def preset_values(session: Session, tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    """What the declaration and the run add to the model's arguments, secrets apart."""
    values = bound_values(session, tool, arguments)
    # By where each goes, since a connector's default may have the same name as a parameter.
    return {
        f"{p.header} header" if p.header else p.key: value
        for p, value in values
        if not (p.is_exposed or p.secret)
    }


def system_arguments(session: Session, tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    declared = {parameter.name for parameter in tool.spec.parameters}
    undeclared = {name: value for name, value in arguments.items() if name not in declared}
    return undeclared | {p.key: value for p, value in bound_values(session, tool, arguments)}


def variable(session: Session, name: str) -> str:
    """One of the brain's own variables. The server's environment is never consulted."""
    if value := session.variables.get(name):
        return value
    raise Invalid(f"The variable {name} is not set. Add it to the brain's .env and deploy again.")


def _value_of(
    session: Session, tool: Tool, parameter: ParameterSpec, arguments: dict[str, Any]
) -> Any:
    if parameter.is_exposed:
        return arguments.get(parameter.name)
    if parameter.secret:
        if not tool.spec.api:
            return None
        value = (parameter.value or "{secret}").replace(
            "{secret}", variable(session, parameter.secret)
        )
    elif parameter.input:
        value = _run_variable(session, parameter.input)
    elif parameter.value is not None:
        value = parameter.value
    else:
        return None
    if parameter.header or tool.spec.system:
        return value
    return Converter(session.run.brain.zone).convert(parameter, _decoded(parameter, value))


def _run_variable(session: Session, name: str) -> str:
    values = {key.casefold(): as_text(value) for key, value in session.run.variables.items()}
    if values.get(name.casefold(), "").strip():
        return values[name.casefold()]
    raise Invalid(f"This tool needs the run variable '{name}'. Pass it when starting the run.")


def _decoded(parameter: ParameterSpec, value: Any) -> Any:
    """Models and authors write a `json` value as a string. From here on it is the value itself."""
    if parameter.type != "json":
        return value
    try:
        return parse_exactly(as_text(value))
    except Invalid as refusal:
        raise not_convertible(parameter, refusal.message) from None
