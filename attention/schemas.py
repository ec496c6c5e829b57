"""JSON Schema checks. Slow to import, so reach them through `attention.arguments`.

An agent wrote the schema, so nothing that it names is fetched, and applying it has a time limit.
"""

import time
from collections.abc import Callable, Iterator
from typing import Any

import regex
from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from core.errors import Invalid
from core.text import reveal

SECONDS_ALLOWED = 2

# What jsonschema raises for a schema that is well formed and yet makes no sense.
_NONSENSE = (Unresolvable, RecursionError, OverflowError, TypeError, AttributeError, ValueError)


def check_schema(schema: Any) -> None:
    """Refuse now a schema that could not be used later, when a person is waiting to edit."""
    if not isinstance(schema, dict):
        raise Invalid("Give a JSON Schema object.", field="schema")
    try:
        _dialect_of(schema).check_schema(schema)
        resolver = Registry().with_resource("", DRAFT202012.create_resource(schema)).resolver()
        for key, reference in _members_of(schema):
            if key in ("$ref", "$dynamicRef") and isinstance(reference, str):
                resolver.lookup(_own(reference))
    except SchemaError as error:
        problem = reveal(error.message[:300])
        raise Invalid(f"This is not a valid schema: {problem}", field="schema") from None
    except _NONSENSE:
        raise Invalid("A $ref or $schema in it leads nowhere.", field="schema") from None


def check_arguments(arguments: Any, schema: dict[str, Any]) -> None:
    uncheckable = Invalid(
        "This edit can't be checked against the agent's schema. Approve or reject it as it is.",
        field="arguments",
    )
    # jsonschema matches these patterns with `re`, which can't be stopped once it backtracks.
    if any(key == "patternProperties" for key, _ in _members_of(schema)):
        raise uncheckable
    timed = _with_deadline(_dialect_of(schema), time.monotonic() + SECONDS_ALLOWED)
    # An empty registry: left to itself, jsonschema downloads whatever a $ref names.
    validator = timed(_without_dialects(schema), registry=Registry())
    try:
        error = best_match(validator.iter_errors(arguments))
    except (*_NONSENSE, TimeoutError, regex.error):
        raise uncheckable from None
    if error:
        path = ".".join(["arguments", *map(str, error.absolute_path)])
        raise Invalid(reveal(error.message[:300]), field=reveal(path[:200]))


def _own(reference: str) -> str:
    if not reference.startswith("#"):
        named = reveal(reference[:200])
        raise Invalid(f"It may refer only to itself, not to '{named}'.", field="schema")
    return reference


def _dialect_of(schema: dict[str, Any]) -> Any:
    return validators.validator_for(schema, default=Draft202012Validator)


def _with_deadline(dialect: Any, deadline: float) -> Any:
    def seconds_left() -> float:
        if (seconds := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return seconds

    def matches(_validator: Any, pattern: str, value: Any, _: Any) -> Iterator[ValidationError]:
        if isinstance(value, str) and not regex.search(pattern, value, timeout=seconds_left()):
            yield ValidationError(f"{value!r} does not match {pattern!r}")

    def timed(keyword: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *arguments: seconds_left() and keyword(*arguments)

    keywords = {name: timed(keyword) for name, keyword in dialect.VALIDATORS.items()}
    return validators.extend(dialect, keywords | {"pattern": matches})  # type: ignore[no-untyped-call]


def _without_dialects(node: Any) -> Any:
    """At each $schema that it meets, jsonschema would go back to its own, untimed validator."""
    if isinstance(node, list):
        return [_without_dialects(child) for child in node]
    if isinstance(node, dict):
        return {key: _without_dialects(child) for key, child in node.items() if key != "$schema"}
    return node


def _members_of(node: Any) -> Iterator[tuple[str, Any]]:
    """Every key and value, at any depth."""
    if isinstance(node, dict):
        yield from node.items()
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _members_of(child)
