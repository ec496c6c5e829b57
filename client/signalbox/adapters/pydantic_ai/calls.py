"""A deferred call, in the two sets of names that it goes by.

The card names the function's parameters. The model may know them by aliases, or, where the one
parameter is itself a model, know only that model's fields.
"""

from contextlib import suppress
from typing import Any

from pydantic_ai import RunContext, ToolCallPart
from pydantic_core import to_json, to_jsonable_python

from signalbox.adapters.inputs import ToolInput
from signalbox.exchange import Document


class DeferredCall:
    def __init__(self, ctx: RunContext[Any], part: ToolCallPart, validated: Document) -> None:
        self.part = part
        self.tool = ((ctx.tool_manager and ctx.tool_manager.tools) or {}).get(part.tool_name)
        self._context = ctx.validation_context
        self._declared = self.tool.tool_def.parameters_json_schema if self.tool else {}
        properties = self._declared.get("properties", {})
        self._lone_model = _lone_model(validated, properties)
        unlisted = [name for name in validated if name not in properties]
        aliases = [name for name in properties if name not in validated]
        self._aliases = dict(zip(unlisted, aliases, strict=False))
        sent = part.args_as_dict()
        if self._lone_model and (self._lone_model in properties or list(sent) != unlisted):
            sent = {self._lone_model: sent}
        elif not self._lone_model:
            sent = self._by_parameter(sent)
        self._rewritten = self._rewritten_by_hooks(sent, validated)
        self._names = list(validated)
        self.input = ToolInput(sent, self._convert)

    def schema(self) -> Document | None:
        declared = self._declared
        if self._lone_model:
            own = {key: each for key, each in declared.items() if key != "$defs"}
            properties = {self._lone_model: own}
            declared = {"type": "object", "$defs": declared.get("$defs", {})}
        else:
            properties = self._by_parameter(declared.get("properties", {}))
        return self.input.schema(declared | {"properties": properties})

    def override_for(self, approved: Document) -> Document | None:
        """What to validate in place of the model's own arguments, if they will not do."""
        input = self.input.input_for(approved)
        return None if input is self.input.sent else self._as_the_model_would(input)

    def _convert(self, input: Document) -> Document:
        values = self._rewritten
        if values.keys() < set(self._names):
            values = self._validate(input) | values
        return {name: values[name] for name in self._names}

    def _validate(self, input: Document) -> Document:
        if self.tool is None:
            return {}
        text = to_json(self._as_the_model_would(input))
        return dict(self.tool.args_validator.validate_json(text, context=self._context))

    def _rewritten_by_hooks(self, sent: Document, validated: Document) -> Document:
        """What validation alone does not account for, unless it differs each time anyway."""
        first, second = {}, {}
        with suppress(Exception):
            first, second = (
                to_jsonable_python(
                    self._validate(sent), serialize_unknown=True, bytes_mode="base64"
                )
                for _ in range(2)
            )
        return {
            name: value
            for name, value in validated.items()
            if name not in first or first[name] == second[name] != value
        }

    def _by_parameter(self, document: Document) -> Document:
        parameters = {alias: name for name, alias in self._aliases.items()}
        return {parameters.get(key, key): each for key, each in document.items()}

    def _as_the_model_would(self, input: Document) -> Any:
        if self._lone_model:
            return input[self._lone_model]
        return {self._aliases.get(name, name): each for name, each in input.items()}


def _lone_model(validated: Document, properties: Document) -> str | None:
    match list(validated.items()):
        case [(name, dict(fields))] if len(properties) != 1 or properties.keys() <= fields.keys():
            return name
    return None
