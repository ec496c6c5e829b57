"""Checks one document against its spec, and words what is wrong."""

from collections.abc import Iterator
from functools import cache
from typing import Any, TypeVar, get_args

from pydantic import AliasChoices, ValidationError
from pydantic_core import ErrorDetails

from brains.documents import Document, Location
from brains.fields import Derived, Spec
from brains.problems import Problem, suggestion

S = TypeVar("S", bound=Spec)

EXPECTED_SHAPES = {
    "string_type": "a single value, in quotes if it starts with '{' or '['",
    "tuple_type": "a list, with '- ' before each item",
    "model_type": "indented 'key: value' lines",
    "dict_type": "indented 'key: value' lines",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "float_parsing": "a number",
    "bool_parsing": "true or false",
    "string_too_short": "a value",
    "too_short": "a value",
    "too_long": "a shorter list",
}


def validate(
    spec: type[S], path: str, document: Document, derived: dict[str, str]
) -> tuple[S | None, list[Problem]]:
    """After an error the spec is built without the bad settings, so the rest can be checked."""
    data = document.data | derived | {"path": path, "body": document.body}
    try:
        return spec.model_validate(data), []
    except ValidationError as error:
        details = error.errors(include_url=False)
    errors = [Problem(path, document.line_of(*d["loc"]), *_word(d)) for d in details]
    bad_keys = {detail["loc"][0] for detail in details if detail["loc"]}
    try:
        return spec.model_validate({k: v for k, v in data.items() if k not in bad_keys}), errors
    except ValidationError:
        return None, errors


def _word(detail: ErrorDetails) -> tuple[str, str]:
    key = ".".join(part for part in detail["loc"] if isinstance(part, str))
    if detail["type"] == "missing":
        return f"'{key}' is missing.", "Add it, with a value."
    if detail["type"] == "value_error":
        # Validators raise two sentences: the fault, then the remedy.
        fault, _, remedy = str(detail["ctx"]["error"]).rpartition(". ")
        return f"{fault}.", remedy
    given = detail["input"]
    fault = f"'{key}' cannot be " + (f"'{given[:60]}'." if isinstance(given, str) else "that.")
    if shape := EXPECTED_SHAPES.get(detail["type"]):
        return fault, f"Write {shape}."
    return fault, f"It {detail['msg'].partition(' ')[2]}."


def unknown_keys(
    spec: type[Spec], path: str, document: Document, data: Any, location: Location = ()
) -> Iterator[Problem]:
    if isinstance(data, list):
        for place, item in enumerate(data):
            yield from unknown_keys(spec, path, document, item, (*location, place))
    elif isinstance(data, dict):
        known = _keys_of(spec)
        for key, value in data.items():
            if key not in known:
                yield Problem(
                    path,
                    document.line_of(*location, key),
                    f"'{key}' is not a setting, and is ignored.",
                    suggestion(key, known, otherwise="Remove it."),
                )
            elif inner := known[key]:
                yield from unknown_keys(inner, path, document, value, (*location, key))


@cache
def _keys_of(spec: type[Spec]) -> dict[str, type[Spec] | None]:
    """Each key that a file may set, with the spec of its value if that has keys too."""
    keys: dict[str, type[Spec] | None] = {}
    for field in spec.model_fields.values():
        if Derived in field.metadata:
            continue
        candidates = (field.annotation, *get_args(field.annotation))
        inner = next((c for c in candidates if isinstance(c, type) and issubclass(c, Spec)), None)
        alias = field.validation_alias
        spellings = alias.choices if isinstance(alias, AliasChoices) else [alias]
        keys |= dict.fromkeys(map(str, spellings), inner)
    return keys
