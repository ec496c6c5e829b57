"""Changes to a file's text that keep its author's comments and layout."""

import json
import re
from typing import Any

import yaml

from brains.documents import NULL, Location, compose, normalise, yaml_span
from core.errors import Invalid

ZERO_WIDTH = "\u200b\u200c\u200d\u2060\ufeff"


def markdown_file(frontmatter: dict[str, Any], body: str) -> str:
    settings = yaml.safe_dump(frontmatter, sort_keys=False, allow_unicode=True, width=100)
    return f"---\n{settings}---\n\n{normalise(body).strip()}\n"


def replace_once(text: str, old: str, new: str) -> str:
    """Replace the one place that matches, allowing for whitespace that was copied loosely."""
    old, new = normalise(old), normalise(new)
    spans = _spans(text, old) or _loose_spans(text, old)
    if not spans:
        raise Invalid("The text to replace was not found. Read the file and copy it exactly.")
    if len(spans) > 1:
        raise Invalid("The text to replace appears more than once. Include more of its context.")
    ((start, end),) = spans
    return text[:start] + new + text[end:]


def _spans(text: str, part: str) -> list[tuple[int, int]]:
    """The first two matches, which may overlap."""
    first = text.find(part) if part else -1
    starts = [first, text.find(part, first + 1)] if first >= 0 else []
    return [(start, start + len(part)) for start in starts if start >= 0]


def _loose_spans(text: str, part: str) -> list[tuple[int, int]]:
    squeezed, places = _squeeze(text)
    spans = _spans(squeezed, _squeeze(part)[0].strip())
    return [(places[start], places[end - 1] + 1) for start, end in spans]


def _squeeze(text: str) -> tuple[str, list[int]]:
    """The text with single spaces and nothing of zero width, and where each character was."""
    kept = list(re.finditer(rf"(\s[\s{ZERO_WIDTH}]*)|[^{ZERO_WIDTH}]", text))
    return "".join(" " if m[1] else m[0] for m in kept), [m.start() for m in kept]


def with_version(text: str, version: int, *, markdown: bool) -> str:
    start, end, _ = yaml_span(text, markdown=markdown)
    return text[:start] + _set(text[start:end], (), "version", str(version)) + text[end:]


def with_item(text: str, location: Location, item: str) -> str:
    """Add an item to the list at this location in a YAML file."""
    mapping = _node_at(compose(text), location[:-1])
    key = str(location[-1])
    current = _value_of(mapping, key)
    if isinstance(current, yaml.SequenceNode) and not current.flow_style:
        last = current.value[-1]
        line_start = text.rfind("\n", 0, last.start_mark.index) + 1
        indent = re.split(r"\S", text[line_start:], maxsplit=1)[0]
        return _after_line(text, last.end_mark.index - 1, f"{indent}- {_written(item)}")
    if isinstance(current, yaml.SequenceNode):
        items = [node.value for node in current.value]
    else:
        listed = "" if current is None or current.tag == NULL else current.value
        items = [part.strip() for part in listed.split(",") if part.strip()]
    if mapping.flow_style:
        return _set(text, location[:-1], key, json.dumps([*items, item], ensure_ascii=False))
    indent = " " * (mapping.value[0][0].start_mark.column + 2)
    lines = map(_written, [*items, item])
    return _set(text, location[:-1], key, "".join(f"\n{indent}- {line}" for line in lines))


def without_item(text: str, item: str) -> str:
    """Undo `with_item`, whatever else has changed in the file since."""
    return re.sub(rf"(?m)^ *- {re.escape(_written(item))}\n", "", text, count=1)


def _written(item: str) -> str:
    return item if re.fullmatch(r"\w[\w./-]*", item) else json.dumps(item, ensure_ascii=False)


def _set(source: str, location: Location, key: str, written: str) -> str:
    mapping = _node_at(compose(source), location)
    setting = f"{key}:{written}" if written.startswith("\n") else f"{key}: {written}"
    for name, value in mapping.value:
        if name.value == key:
            end = name.start_mark.index + len(
                source[name.start_mark.index : value.end_mark.index].rstrip()
            )
            return source[: name.start_mark.index] + setting + source[end:]
    # A new key goes before the last one: where a value ends is harder to tell than where it starts.
    mark = mapping.value[-1][0].start_mark
    separator = ", " if mapping.flow_style else "\n" + " " * mark.column
    return source[: mark.index] + setting + separator + source[mark.index :]


def _after_line(text: str, index: int, line: str) -> str:
    end = text.find("\n", index)
    return f"{text}\n{line}\n" if end < 0 else f"{text[:end]}\n{line}{text[end:]}"


def _node_at(node: Any, location: Location) -> Any:
    for step in location:
        if isinstance(step, int):
            node = [item for item in node.value if item.tag != NULL][step]
        else:
            node = _value_of(node, step)
    return node


def _value_of(mapping: Any, key: str) -> Any:
    return next((value for name, value in mapping.value if name.value == key), None)
