"""Everything the command prints passes through here, so that agents' text stays text."""

import json
import re
import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import click

# Python counts these as printable, but they draw nothing: fillers, joiners, variation selectors.
BLANKS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)
MARGIN = "  | "


def visible(text: str) -> str:
    """One line, with every control or invisible character written as its escape."""
    if text.isprintable() and not BLANKS.search(text):
        return text
    return "".join(
        each if each.isprintable() and not BLANKS.match(each) else json.dumps(each)[1:-1]
        for each in text
    )


def say(*lines: str, err: bool = False) -> None:
    for line in lines:
        click.echo(visible(line), err=err)


def section(heading: str, text: str | None) -> list[str]:
    return ["", f"{heading}:", *quote(text)] if text else []


def quote(text: str) -> list[str]:
    """Somebody's text in full, behind a margin so that it can't pass for the command's own."""
    if not text:
        return []
    lines = [visible(line) for line in re.split(r"\r?\n", text)]
    if sys.stdout.isatty():
        width = max(shutil.get_terminal_size().columns - len(MARGIN), 20)
        lines = [part for line in lines for part in _wrap(line, width)]
    return [MARGIN + line for line in lines]


def json_section(heading: str, value: Any) -> list[str]:
    if value is None:
        return []
    return section(heading, json.dumps(value, indent=2, ensure_ascii=False))


def facts(values: Mapping[str, Any]) -> list[str]:
    shown = {f"{label}:": value for label, value in values.items() if value not in (None, "")}
    width = max(map(len, shown), default=0)
    return [f"{label:<{width}} {value}" for label, value in shown.items()]


def table(rows: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """Aligned columns, headed by the rows' keys. Nothing is cut: put the widest column last."""
    cells = [[heading.upper() for heading in rows[0]]]
    cells += [["-" if v in (None, "") else visible(str(v)) for v in row.values()] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for line in cells:
        padded = (c + " " * (w - _width(c)) for c, w in zip(line[:-1], widths, strict=False))
        yield "  ".join([*padded, line[-1]])


def _wrap(line: str, width: int) -> list[str]:
    # Wide characters take two cells, and a line that the terminal wraps has no margin.
    fitting = width if _width(line) <= len(line) else width // 2
    return textwrap.wrap(line, fitting, drop_whitespace=False, break_on_hyphens=False) or [""]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(each) else 1 + (unicodedata.east_asian_width(each) in "WF")
        for each in text
    )
