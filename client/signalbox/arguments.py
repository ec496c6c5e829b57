"""Turning Python values into the JSON that an approver reads."""

import dataclasses
import json
import math
from collections.abc import Iterator, Mapping
from enum import Enum
from functools import partial
from typing import Any

from signalbox.errors import Altered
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


def fits_json(value: Any) -> bool:
    """Whether it can be sent as it is. A tuple can; a Decimal or a date can't."""
    try:
        json.dumps(value)
    except TypeError:
        return False
    except ValueError:  # It contains itself. Sending it will say so.
        pass
    return True


def as_json(value: Any, *, as_input: bool = False) -> Any:
    """What a value holds. A model's own serialisers are not asked: they may say something else.

    With `as_input` it is a tool's input, so no field is private and each goes by its alias.
    """
    inner = partial(as_json, as_input=as_input)
    if isinstance(value, Enum):
        return inner(value.value)
    if isinstance(value, Mapping):
        return {str(inner(name)): inner(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [inner(each) for each in value]
    if isinstance(value, set | frozenset):
        return sorted(map(inner, value), key=str)
    if is_plain(value):
        return value
    if isinstance(value, type):
        return str(value)
    if dataclasses.is_dataclass(value):
        fields = dataclasses.fields(value)
        return {f.name: inner(getattr(value, f.name)) for f in fields if f.repr or as_input}
    if getattr(value, "__pydantic_root_model__", False):
        return inner(value.root)
    if hasattr(value, "model_dump") or hasattr(value, "__fields_set__"):
        return inner(dict(_fields_of_model(value, as_input=as_input)))
    return str(value)


def _fields_of_model(model: Any, *, as_input: bool) -> Iterator[tuple[str, Any]]:
    declared = getattr(
        type(model), "model_fields" if hasattr(model, "model_dump") else "__fields__"
    )
    for name, value in model:
        field = declared.get(name)
        if as_input:
            alias = getattr(field, "validation_alias", None) or getattr(field, "alias", None)
            yield (alias if isinstance(alias, str) else name), value
        elif not getattr(field, "exclude", False):
            yield name, value


def require_unchanged(values: Mapping[str, Any], approved: Document) -> None:
    """For values that no JSON can stand in for, which are therefore used themselves."""
    if json.dumps(as_json(values), sort_keys=True) != json.dumps(approved, sort_keys=True):
        raise Altered("The arguments changed while the call waited for approval.")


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
