"""JSON Schema checks. Slow to import, so reach them through `attention.arguments`."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import regex
from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.exceptions import Unresolvable

from core.errors import Invalid
from core.text import reveal

PATTERN_SECONDS = 0.25


def check_schema(schema: Any, trial: Any) -> None:
    """Refuse now a schema that could not be used later, when a person is waiting to edit."""
    if not isinstance(schema, dict) or not isinstance(schema.get("$schema", ""), str):
        raise Invalid("Give a JSON Schema object.", field="schema")
    try:
        _dialect_of(schema).check_schema(schema)
    except SchemaError as error:
        raise Invalid(
            f"This is not a valid schema: {error.message[:300]}", field="schema"
        ) from None
    except (RecursionError, OverflowError, ValueError):
        raise Invalid("It is too complex, or its $schema is malformed.", field="schema") from None
    for reference in _references_in(schema):
        if not reference.startswith("#"):
            raise Invalid(
                f"It may refer only to itself, not to {reference[:200]!r}.", field="schema"
            )
    _worst_error(trial, schema)


def check_arguments(arguments: Any, schema: dict[str, Any]) -> None:
    if error := _worst_error(arguments, schema):
        path = ".".join(["arguments", *map(str, error.absolute_path)])
        raise Invalid(reveal(error.message[:300]), field=reveal(path[:200]))


def _worst_error(arguments: Any, schema: dict[str, Any]) -> Any:
    # An empty registry: left to itself, jsonschema downloads whatever a $ref names.
    validator = _with_timed_patterns(_dialect_of(schema))(schema, registry=Registry())
    try:
        return best_match(validator.iter_errors(arguments))
    except Unresolvable as missing:
        raise Invalid(f"It refers to {missing.ref!r}, which it lacks.", field="schema") from None
    except (RecursionError, TimeoutError, OverflowError, TypeError, AttributeError, ValueError):
        raise Invalid("It can't be applied to these arguments.", field="schema") from None


def _dialect_of(schema: dict[str, Any]) -> Any:
    return validators.validator_for(schema, default=Draft202012Validator)


@cache
def _with_timed_patterns(dialect: Any) -> Any:
    """An agent wrote the pattern, and `re` can't be stopped once it starts to backtrack."""
    return validators.extend(dialect, {"pattern": _matches})  # type: ignore[no-untyped-call]


def _matches(_validator: Any, pattern: str, value: Any, _schema: Any) -> Iterator[ValidationError]:
    if isinstance(value, str) and not regex.search(pattern, value, timeout=PATTERN_SECONDS):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _references_in(node: Any) -> Iterator[str]:
    if isinstance(node, list):
        for child in node:
            yield from _references_in(child)
    elif isinstance(node, dict):
        for key, child in node.items():
            if key in ("$ref", "$dynamicRef") and isinstance(child, str):
                yield child
            else:
                yield from _references_in(child)
