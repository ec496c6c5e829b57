"""The `{{…}}` tags of instructions and tool replies.

A template is parsed before any value is seen, so a value is never read as a tag. Whatever is not a
well-formed tag, or is a block that never closes, stays in the output as it was written.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from core.errors import TooLarge
from core.limits import TEMPLATE_CHARACTERS, TEMPLATE_DEPTH, TEMPLATE_STEPS

_PATH = r"\w[\w-]{0,199}(?:\.[\w-]{1,200}){0,19}"
_TAG = re.compile(
    rf"""\{{\{{[ \t]*(?:
        \#if[ \t]+(?P<condition>{_PATH})
            (?:[ \t]*(?P<operator>[=!]=)[ \t]*(?P<literal>"[^"\n]{{0,500}}"|'[^'\n]{{0,500}}'))?
        | \#(?P<section>{_PATH})
        | /(?P<close>{_PATH})
        | (?P<value>{_PATH})
    )[ \t]*\}}\}}""",
    re.VERBOSE,
)
_REST_OF_LINE = re.compile(r"[ \t]*(?:\n|\Z)")


@dataclass
class _Tag:
    match: re.Match[str]
    body: list["str | _Tag"] = field(default_factory=list)
    otherwise: list["str | _Tag"] = field(default_factory=list)


def render(text: str, context: Mapping[str, Any]) -> str:
    """Fill in the tags. A callable in the context is called on first use; the unknown is blank."""
    if "{{" not in text:
        return text
    pieces, length = [], 0
    for piece in _Rendering().pieces(_parse(text), [context]):
        pieces.append(piece)
        length += len(piece)
        if length > TEMPLATE_CHARACTERS:
            raise TooLarge(f"The template renders to over {TEMPLATE_CHARACTERS:,} characters.")
    return "".join(pieces)


def names_in(text: str) -> set[str]:
    """Each part of each path that a tag reads, in lower case."""
    paths = (tag["value"] or tag["section"] or tag["condition"] for tag in _TAG.finditer(text))
    return {name.casefold() for path in paths if path for name in path.split(".")}


def unpaired_tags(text: str) -> list[re.Match[str]]:
    """Block tags that lack their other half."""
    matches = list(_TAG.finditer(text))
    paired = _paired(matches)
    return [match for match in matches if not match["value"] and match not in paired]


def _paired(matches: list[re.Match[str]]) -> set[re.Match[str]]:
    """The tags that open, divide and close complete blocks."""
    paired: set[re.Match[str]] = set()
    opened: list[tuple[str, list[re.Match[str]]]] = []
    for match in matches:
        if match["condition"] or match["section"]:
            opened.append(((match["section"] or "if").lower(), [match]))
            del opened[:-TEMPLATE_DEPTH]
        elif match["value"] == "else" and opened and len(opened[-1][1]) == 1:
            opened[-1][1].append(match)
        elif match["close"] and any(name == match["close"].lower() for name, _ in opened):
            while (block := opened.pop())[0] != match["close"].lower():
                pass
            paired.update(block[1], [match])
    return paired


@lru_cache(maxsize=512)
def _parse(text: str) -> list[str | _Tag]:
    matches = list(_TAG.finditer(text))
    paired = _paired(matches)
    root: list[str | _Tag] = []
    target, position = root, 0
    opened: list[tuple[_Tag, list[str | _Tag]]] = []
    for match in matches:
        if not match["value"] and match not in paired:
            continue
        start, end = _span_with_own_line(match, position) if match in paired else match.span()
        target.append(text[position:start])
        position = end
        if match not in paired:
            target.append(_Tag(match))
        elif match["close"]:
            target = opened.pop()[1]
        elif match["value"]:
            target = opened[-1][0].otherwise
        else:
            target.append(tag := _Tag(match))
            opened.append((tag, target))
            target = tag.body
    root.append(text[position:])
    return root


def _span_with_own_line(match: re.Match[str], position: int) -> tuple[int, int]:
    """A block tag alone on its line takes the line with it."""
    text = match.string
    start = position + len(text[position : match.start()].rstrip(" \t"))
    rest = _REST_OF_LINE.match(text, match.end())
    return (start, rest.end()) if rest and text[start - 1 : start] in ("", "\n") else match.span()


class _Rendering:
    def __init__(self) -> None:
        self.loaded: dict[object, Any] = {}
        self.steps = 0

    def pieces(self, nodes: list[str | _Tag], frames: list[Any]) -> Iterator[str]:
        # A tag's name is looked for in every frame.
        self.steps += 1 + len(nodes) // 2 * len(frames)
        if self.steps > TEMPLATE_STEPS:
            raise TooLarge(f"The template's loops repeat for over {TEMPLATE_STEPS:,} steps.")
        for node in nodes:
            if isinstance(node, str):
                yield node
            elif path := node.match["value"]:
                yield _as_text(self.look_up(path, frames))
            elif path := node.match["condition"]:
                holds = _holds(node.match, self.look_up(path, frames))
                yield from self.pieces(node.body if holds else node.otherwise, frames)
            else:
                yield from self.section(node, frames)

    def section(self, tag: _Tag, frames: list[Any]) -> Iterator[str]:
        value = self.look_up(tag.match["section"], frames)
        if not _is_present(value):
            yield from self.pieces(tag.otherwise, frames)
            return
        for item in value if isinstance(value, list) else [value]:
            yield from self.pieces(tag.body, [item, *frames])

    def look_up(self, path: str, frames: list[Any]) -> Any:
        """The innermost frame that knows the path's first name answers for it."""
        for frame in frames:
            if _key_in(frame, path.partition(".")[0]) is not None:
                return self.descend(frame, path)
        return None

    def descend(self, value: Any, path: str) -> Any:
        while path:
            # Flat scopes may hold keys with dots in them.
            name, _, rest = path.partition(".")
            key, path = (whole, "") if (whole := _key_in(value, path)) else (None, rest)
            key = key or _key_in(value, name)
            if key is None:
                return None
            value = value[key]
            if callable(value):
                if value not in self.loaded:
                    self.loaded[value] = value()
                value = self.loaded[value]
        return value


def _key_in(scope: Any, name: str) -> str | None:
    if not isinstance(scope, Mapping):
        return None
    if name in scope:
        return name
    return next((key for key in scope if key.casefold() == name.casefold()), None)


def _holds(condition: re.Match[str], value: Any) -> bool:
    if not condition["operator"]:
        return _is_present(value)
    return (_as_text(value) == condition["literal"][1:-1]) == (condition["operator"] == "==")


def _is_present(value: Any) -> bool:
    if isinstance(value, str):
        return bool(value) and not value.isspace()
    return value is not None and value is not False and value not in ([], {})


def _as_text(value: Any) -> str:
    if value is None or isinstance(value, Mapping | list):
        return ""
    return json.dumps(value) if isinstance(value, bool) else str(value)
