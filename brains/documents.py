"""YAML, and markdown with YAML frontmatter, read with the line of every value."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import yaml
from yaml.composer import Composer

from brains.problems import BrokenFile
from core.limits import FILE_CHARACTERS, YAML_DEPTH, YAML_VALUES
from core.text import UNSTORABLE

Location = tuple[str | int, ...]

FRONTMATTER = re.compile(r"\A\s*^---[ \t]*\n(?P<yaml>.*?)^---[ \t]*(?:\n|\Z)", re.DOTALL | re.M)
NULL, MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"


class _Loader(Composer, yaml.CSafeLoader):
    """libyaml's parser under the Python composer, which deep nesting cannot crash."""

    def __init__(self, text: str) -> None:
        yaml.CSafeLoader.__init__(self, text)
        Composer.__init__(self)


@dataclass(frozen=True)
class Document:
    """Scalars stay as typed, so `off`, `1.10` and `007` reach the specs unconverted."""

    data: dict[str, Any]
    lines: dict[Location, int]
    body: str

    def line_of(self, *location: str | int) -> int:
        """The line of this value, or of the nearest one that holds it."""
        while location and location not in self.lines:
            location = location[:-1]
        return self.lines.get(location, 1)


def normalise(text: str) -> str:
    """The form in which a file is stored, whichever system saved it."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def yaml_span(text: str, *, markdown: bool) -> tuple[int, int, int]:
    """Where the YAML starts and ends, and where the body starts."""
    if not markdown:
        return 0, len(text), len(text)
    if not (match := FRONTMATTER.match(text)):
        raise BrokenFile(
            "The file has no frontmatter.", "Start it with settings between two lines of '---'."
        )
    return *match.span("yaml"), match.end()


def compose(source: str, first_line: int = 1) -> yaml.MappingNode:
    try:
        root = _Loader(source).get_single_node()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise BrokenFile(
            f"This is not valid YAML: {error.problem}.",
            "Use plain spaces, and quote any value that holds ': ' or starts with a symbol.",
            first_line + (mark.line if mark else 0),
        ) from error
    except yaml.reader.ReaderError as error:
        line = first_line + source.encode()[: error.position].count(b"\n")
        raise BrokenFile("The line holds a control character.", "Remove it.", line) from error
    except RecursionError as error:
        raise BrokenFile("The YAML is nested too deeply.", "Flatten it.", first_line) from error
    if not isinstance(root, yaml.MappingNode):
        raise BrokenFile("There are no settings here.", "Write 'key: value' lines.", first_line)
    return root


@lru_cache(maxsize=2048)
def read_document(text: str, *, markdown: bool) -> Document:
    if found := UNSTORABLE.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise BrokenFile("The file is not plain text.", "Save it as UTF-8.", line)
    start, end, body_start = yaml_span(text, markdown=markdown)
    reader = _Reader(first_line=text.count("\n", 0, start) + 1)
    data = reader.read(compose(text[start:end], reader.first_line), ())
    return Document(data, reader.lines, text[body_start:].lstrip("\n").rstrip())


class _Reader:
    def __init__(self, first_line: int) -> None:
        self.first_line = first_line
        self.lines: dict[Location, int] = {}
        self.values = self.characters = 0

    def line(self, node: yaml.Node) -> int:
        return self.first_line + node.start_mark.line

    def measure(self, node: yaml.Node, depth: int) -> None:
        """Count a value each time that an alias repeats it."""
        if isinstance(node, yaml.ScalarNode):
            self.characters += len(node.value)
        else:
            self.values += len(node.value)
        if self.values > YAML_VALUES or self.characters > FILE_CHARACTERS or depth > YAML_DEPTH:
            raise BrokenFile(
                "The YAML is too large or too deeply nested.", "Simplify it.", self.line(node)
            )

    def read(self, node: yaml.Node, location: Location, depth: int = 0) -> Any:
        self.measure(node, depth)
        self.lines.setdefault(location, self.line(node))
        if isinstance(node, yaml.MappingNode):
            return self.read_mapping(node, location, depth)
        if isinstance(node, yaml.SequenceNode):
            items = enumerate(item for item in node.value if item.tag != NULL)
            return [self.read(item, (*location, place), depth + 1) for place, item in items]
        if UNSTORABLE.search(node.value):
            raise BrokenFile("The value holds a NUL character.", "Remove it.", self.line(node))
        return node.value

    def read_mapping(self, node: yaml.MappingNode, location: Location, depth: int) -> Any:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise BrokenFile(
                    "A key must be a word.", "Quote a value that starts with '{{'.", self.line(key)
                )
            self.measure(key, depth)
            if key.value in own:
                raise BrokenFile(f"'{key.value}' is set twice.", "Keep one.", self.line(key))
            if key.tag == MERGE and isinstance(value, yaml.MappingNode):
                inherited |= self.read(value, location, depth + 1)
                continue
            self.lines[*location, key.value] = self.line(key)
            is_set = value.tag != NULL
            own[key.value] = self.read(value, (*location, key.value), depth + 1) if is_set else None
        return {key: value for key, value in (inherited | own).items() if value is not None}
