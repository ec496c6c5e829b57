"""Arguments as typed fields. A field that nobody changed keeps its value exactly."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from approvals.arguments import canonical, digest_of, parse_exactly
from approvals.edits import checked_edit, require_as_typed
from approvals.models import ApprovalRequest
from core.errors import Invalid
from core.text import reveal

# With more arguments than this, one box of JSON is easier to use than a field for each.
MOST_FIELDS = 40
ABSENT: Any = object()

_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array"}
_NOT_ASCII = re.compile(r"[^\x00-\x7e]")


def type_of(value: Any) -> str:
    return "null" if value is None else _TYPES.get(type(value), "object")


def readable_json(value: Any) -> str:
    """JSON in which letters stay letters and whatever is invisible is an escape."""

    def escaped_if_unseen(found: re.Match[str]) -> str:
        return found[0] if reveal(found[0]) == found[0] else json.dumps(found[0])[1:-1]

    return _NOT_ASCII.sub(escaped_if_unseen, json.dumps(value, indent=2, ensure_ascii=False))


@dataclass(frozen=True)
class Field:
    key: str
    value: Any
    schema: Mapping[str, Any]
    is_prose: bool = False

    @cached_property
    def name(self) -> str:
        return f"argument-{digest_of(self.key)[:12]}"

    @property
    def is_absent(self) -> bool:
        return self.value is ABSENT

    @property
    def description(self) -> str:
        description = self.schema.get("description")
        return description if isinstance(description, str) else ""

    @cached_property
    def type(self) -> str:
        declared = self.schema.get("type")
        if isinstance(declared, str):
            return declared
        is_open = isinstance(declared, list) and "object" in declared
        return "any" if is_open or self.is_absent or self.value is None else type_of(self.value)

    @cached_property
    def choices(self) -> list[str]:
        allowed = self.schema.get("enum", [True, False] if self.type == "boolean" else [])
        spelt = [readable_json(each) for each in allowed]
        return [*spelt, self.text] if spelt and self.text not in spelt else spelt

    @cached_property
    def is_text(self) -> bool:
        """Whether it is typed as it reads. Text with invisible characters is typed as JSON."""
        if self.type != "string" or "enum" in self.schema:
            return False
        is_plain = isinstance(self.value, str) and reveal(self.value) == self.value
        return self.is_prose or self.is_absent or is_plain

    @property
    def is_number(self) -> bool:
        return self.type in ("integer", "number") and "\n" not in self.text

    @cached_property
    def text(self) -> str:
        if self.is_absent:
            return ""
        return str(self.value) if self.is_text else readable_json(self.value)

    def read(self, typed: str | None) -> Any:
        if typed is None or _with_plain_newlines(typed) == _with_plain_newlines(self.text):
            return self.value
        if self.is_text:
            return _with_plain_newlines(typed)
        if not typed.strip():
            return ABSENT
        if self.is_number and not re.fullmatch(r"\s*-?\d+(\.\d+)?([eE][+-]?\d+)?\s*", typed):
            whole = "a whole number" if self.type == "integer" else "a number"
            raise Invalid(f"Enter {whole}, in digits.", field=self.name)
        return parse_exactly(typed, field=self.name)


@dataclass(frozen=True)
class Editor:
    arguments: Any
    fields: list[Field]
    # None for a task's instructions, which run as they are typed.
    request: ApprovalRequest | None = None
    is_whole: bool = False

    @classmethod
    def of_instructions(cls, action: str) -> Self:
        return cls({"action": action}, [Field("action", action, {}, is_prose=True)])

    @classmethod
    def of_request(cls, request: ApprovalRequest) -> Self:
        arguments, declared = request.arguments, (request.schema or {}).get("properties", {})
        if not isinstance(arguments, dict) or not 0 < len(arguments | declared) <= MOST_FIELDS:
            whole = Field("arguments", arguments, {"type": "any"})
            return cls(arguments, [whole], request, is_whole=True)
        schemas = {key: each for key, each in declared.items() if isinstance(each, dict)}
        fields = [
            Field(key, arguments.get(key, ABSENT), schemas.get(key, {}))
            for key in arguments | declared
        ]
        return cls(arguments, fields, request)

    def preview(self, posted: Mapping[str, Any]) -> Any:
        """The arguments that would run, or None if they are as they were."""
        typed = self._typed(posted)
        if self.request is None or canonical(typed) == canonical(self.arguments):
            return self._if_changed(typed)
        with self._refusing_at_fields():
            return self._if_changed(checked_edit(self.request, typed))

    def read(self, posted: Mapping[str, Any]) -> Any:
        """As `preview`, for approving: a converted value must have been previewed."""
        edited = self.preview(posted)
        if posted.get("previewed") != digest_of(edited):
            with self._refusing_at_fields():
                require_as_typed(self._typed(posted), self.arguments if edited is None else edited)
        return edited

    def _typed(self, posted: Mapping[str, Any]) -> Any:
        values = {field.key: field.read(posted.get(field.name)) for field in self.fields}
        typed: Any = {key: value for key, value in values.items() if value is not ABSENT}
        if self.is_whole and (typed := typed.get("arguments")) is None:
            raise Invalid("Give the arguments as JSON.", field=self.fields[0].name)
        return typed

    def _if_changed(self, edited: Any) -> Any:
        return None if canonical(edited) == canonical(self.arguments) else edited

    @contextmanager
    def _refusing_at_fields(self) -> Iterator[None]:
        try:
            yield
        except Invalid as refusal:
            raise Invalid(refusal.message, field=self._field_at(refusal.field)) from None

    def _field_at(self, path: str) -> str:
        for field in self.fields:
            if self.is_whole or f"{path}.".startswith(f"arguments.{field.key}."):
                return field.name
        return ""


def _with_plain_newlines(text: str) -> str:
    # Browsers rewrite the line endings of everything that a form sends.
    return re.sub(r"\r\n?", "\n", text)
