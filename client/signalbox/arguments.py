"""Turning Python values into the JSON that an approver reads."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

from signalbox.exchange import Document

JSON_TYPES: dict[type, str] = {
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}


def is_plain(value: Any) -> bool:
    """Whether the value comes back from JSON as the same value of the same type."""
    if type(value) is dict:
        return all(type(name) is str and is_plain(each) for name, each in value.items())
    if type(value) is list:
        return all(map(is_plain, value))
    if type(value) is float:
        return math.isfinite(value)
    return value is None or type(value) in JSON_TYPES


def as_json(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(name): as_json(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(each) for each in value]
    if isinstance(value, set | frozenset):
        return sorted(map(as_json, value), key=str)
    if is_plain(value):
        return value
    if isinstance(value, type):
        return str(value)
    if dataclasses.is_dataclass(value):
        fields = dataclasses.fields(value)
        return {field.name: as_json(getattr(value, field.name)) for field in fields if field.repr}
    if hasattr(value, "model_dump"):
        return as_json(value.model_dump(mode="json"))
    return str(value)


def schema_like(arguments: Document, annotations: Mapping[str, Any]) -> Document:
    """A schema under which an edit keeps every argument, and keeps its type."""

    def typed(name: str) -> Document:
        # 10 passed for a float may become 9.5.
        declared_float = annotations.get(name) in (float, "float") and type(arguments[name]) is int
        kind = JSON_TYPES.get(float if declared_float else type(arguments[name]))
        return {"type": kind} if kind else {}

    return {
        "type": "object",
        "properties": {name: typed(name) for name in arguments},
        "required": list(arguments),
        "additionalProperties": False,
    }
