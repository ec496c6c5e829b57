"""Checks JSON against the TypedDicts with which an SDK describes its requests.

Pydantic would take seconds to build validators for them. This reads only the types that it meets.
"""

from collections.abc import Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Required, Union, get_args, get_origin

from typing_extensions import get_type_hints, is_typeddict

_SCALARS = {str: (str,), int: (int,), float: (int, float), bool: (bool,), NoneType: (NoneType,)}


def faults(value, expected, path="body"):
    """Each way in which the value is not of that type."""
    origin, arguments = get_origin(expected), get_args(expected)
    if expected in (Any, object):
        return []
    if origin in (Annotated, Required, NotRequired):
        return faults(value, arguments[0], path)
    if origin in (Union, UnionType):
        return _faults_of_nearest(value, arguments, path)
    if origin is Literal:
        return [] if value in arguments else [f"{path}: {value!r} is not one of {arguments}"]
    if expected in _SCALARS and type(value) in _SCALARS[expected]:
        return []
    if is_typeddict(expected) and isinstance(value, dict):
        return _faults_of_fields(value, expected, path)
    if origin and isinstance(value, dict if issubclass(origin, Mapping) else list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return [f for key, item in items for f in faults(item, arguments[-1], f"{path}.{key}")]
    return [f"{path}: {value!r:.60} is not {getattr(expected, '__name__', expected)}"]


def _faults_of_nearest(value, choices, path):
    found = []
    for choice in choices:
        if _is_tagged_otherwise(value, choice):
            continue
        if not (each := faults(value, choice, path)):
            return []
        found.append(each)
    deepest = max(found, key=lambda each: each[0].partition(":")[0].count("."), default=None)
    return deepest or [f"{path}: there is no such type as {value['type']!r}"]


def _is_tagged_otherwise(value, choice):
    if not (is_typeddict(choice) and isinstance(value, dict) and "type" in value):
        return False
    return bool(faults(value["type"], _fields_of(choice).get("type", NoneType)))


def _faults_of_fields(value, expected, path):
    fields = _fields_of(expected)
    found = [
        f"{path}.{name}: field required"
        for name, kind in fields.items()
        if get_origin(kind) is Required and name not in value
    ]
    for name, item in value.items():
        if name in fields:
            found += faults(item, fields[name], f"{path}.{name}")
        else:
            found.append(f"{path}.{name}: extra inputs are not permitted")
    return found


@cache
def _fields_of(expected):
    return get_type_hints(expected, include_extras=True)
