"""JSON Schema checks. Slow to import, so reach them through `approvals.arguments`.

An agent wrote the schema, so nothing that it names is fetched, and applying it has a time limit.
"""

import json
import math
import time
from collections.abc import Callable, Iterator
from typing import Any

import regex
from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from core.errors import Invalid, TooLarge
from core.json_limits import has_more_values
from core.limits import SCHEMA_SECONDS, SCHEMA_VALUES
from core.text import reveal

# Neither comparing every pair of items nor compiling a pattern can be stopped once it has begun.
_MOST_UNIQUE_ITEMS = 1_000
_LARGEST_PATTERN = 100_000
_PATTERN_PART = regex.compile(r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]|\{(?P<least>\d+)[\d,]*\}|.")
# Comments, free spacing and nested sets change what a bracket means.
_UNMEASURABLE = regex.compile(r"\(\?(?:#|[\w-]{0,20}[xV])|\[:")

# What jsonschema raises for a schema that is well formed and yet makes no sense.
_NONSENSE = (Unresolvable, RecursionError, OverflowError, TypeError, AttributeError, ValueError)


def check_schema(schema: Any) -> None:
    """Refuse now a schema that could not be used later, when a person is waiting to edit."""
    if not isinstance(schema, dict):
        raise Invalid("Give a JSON Schema object.", field="schema")
    if has_more_values(json.dumps(schema).encode(), than=SCHEMA_VALUES):
        raise TooLarge(f"A schema may hold at most {SCHEMA_VALUES:,} values.")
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
    timed = _with_deadline(_dialect_of(schema), time.monotonic() + SCHEMA_SECONDS)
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
        if _unrolled_size(pattern) > _LARGEST_PATTERN:
            raise TimeoutError
        if isinstance(value, str) and not regex.search(pattern, value, timeout=seconds_left()):
            yield ValidationError(f"{value!r} does not match {pattern!r}")

    def is_unique(validator: Any, wanted: bool, value: Any, schema: Any) -> Any:
        if wanted and isinstance(value, list) and len(value) > _MOST_UNIQUE_ITEMS:
            raise TimeoutError
        return dialect.VALIDATORS["uniqueItems"](validator, wanted, value, schema)

    def timed(keyword: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *arguments: seconds_left() and keyword(*arguments)

    bounded = dialect.VALIDATORS | {"pattern": matches, "uniqueItems": is_unique}
    keywords = {name: timed(keyword) for name, keyword in bounded.items()}
    return validators.extend(dialect, keywords)  # type: ignore[no-untyped-call]


def _unrolled_size(pattern: str) -> float:
    """`regex` compiles a copy of whatever is repeated for each time that it must appear."""
    if len(pattern) > _LARGEST_PATTERN // 10 or _UNMEASURABLE.search(pattern):
        return math.inf
    groups, last = [0.0], 0.0
    for part in _PATTERN_PART.finditer(pattern):
        if part["least"] or part[0] == "+":
            copies = float(part["least"] or 1)
            groups[-1] += last * copies
            last *= copies + 1
        elif part[0] == "(":
            groups.append(last := 0.0)
        else:
            last = groups.pop() if part[0] == ")" and len(groups) > 1 else 1.0
            groups[-1] += last
        if last > _LARGEST_PATTERN:
            return math.inf
    return sum(groups)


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
