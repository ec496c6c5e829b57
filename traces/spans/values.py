"""Reading attribute values, which may be of any type whatever the conventions say."""

from typing import Any

import orjson

from core.json_limits import has_more_values
from core.limits import BODY_VALUES, JSON_DEPTH
from traces.spans.records import Attributes

LARGEST_COUNT = 2**31 - 1


def decoded(value: Any) -> Any:
    """Structured values usually travel as JSON in a string. Other text is returned as it is."""
    if not isinstance(value, str):
        return value
    if len(value) > BODY_VALUES and has_more_values(
        value.encode(errors="replace"), than=BODY_VALUES
    ):
        return value
    try:
        return orjson.loads(value)
    except orjson.JSONDecodeError:
        return value


def as_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    try:
        return orjson.dumps(value).decode()
    except orjson.JSONEncodeError:
        return "[nested too deeply to show]"


def as_mapping(value: Any) -> Attributes:
    found = decoded(value)
    return found if isinstance(found, dict) else {}


def as_mappings(value: Any) -> list[Attributes]:
    found = decoded(value)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def as_arguments(text: str) -> Any:
    """A tool call's arguments as an object, or as written if they are not a usable one."""
    found = decoded(text or None)
    return found if found is None or (isinstance(found, dict) and _is_shallow(found)) else text


def _is_shallow(value: Any) -> bool:
    level = [value]
    for _ in range(JSON_DEPTH):
        containers = [each for each in level if isinstance(each, dict | list)]
        level = [item for c in containers for item in (c.values() if isinstance(c, dict) else c)]
        if not level:
            return True
    return False


def as_count(value: Any) -> int:
    try:
        return min(max(int(value), 0), LARGEST_COUNT)
    except (TypeError, ValueError, OverflowError):
        return 0


def first(attributes: Attributes, *keys: str) -> Any:
    """The value of the first key that has one. Zero and false are values."""
    for key in keys:
        value = attributes.get(key)
        if value is not None and value != "":
            return value
    return None


def numbered(attributes: Attributes, prefix: str) -> list[Attributes]:
    """Undo the flattening of a list: `PREFIX.0.a` and `PREFIX.1.a` give two mappings with `a`."""
    items: dict[int, Attributes] = {}
    start = f"{prefix}."
    for key, value in attributes.items():
        if key.startswith(start):
            index, _, rest = key.removeprefix(start).partition(".")
            if index.isdecimal() and len(index) < 10:
                items.setdefault(int(index), {})[rest] = value
    return [items[index] for index in sorted(items)]
