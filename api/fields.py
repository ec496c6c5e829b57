"""Serializer fields. They take JSON exactly as it was sent, where the stock ones would convert."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from core.errors import Invalid
from workflows.models import INCOMPLETE


class Text(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        options = {"allow_blank": True, "trim_whitespace": False} | options
        super().__init__(**options)

    def run_validators(self, value: Any) -> None:
        """Whether a NUL is refused or marked depends on the field's purpose."""

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return str(data)


class TextOrNull(Text):
    """Empty text is shown as null."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)

    def to_representation(self, value: str) -> Any:
        return value or None


def optional_text(**options: Any) -> Text:
    return Text(required=False, allow_null=True, **options)


class WholeNumber(serializers.IntegerField):
    def to_internal_value(self, data: Any) -> int:
        if isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


class Flag(serializers.BooleanField):
    """A JSON boolean. The stock field would read "no" and 0 as well."""

    def to_internal_value(self, data: Any) -> bool:
        if not isinstance(data, bool):
            self.fail("invalid")
        return data


class AnyJson(serializers.JSONField):
    """Already parsed, and checked by the operation."""

    def to_internal_value(self, data: Any) -> Any:
        return data


class Length(serializers.IntegerField):
    def to_representation(self, value: Any) -> int:
        return len(value)


class Incomplete(serializers.BooleanField):
    """Read from a run's notes."""

    def __init__(self, **options: Any) -> None:
        super().__init__(help_text="A trace whose root span has not arrived.", **options)

    def to_representation(self, value: Any) -> bool:
        return INCOMPLETE in value


def whole_number(query: Mapping[str, Any], name: str, *, default: int, most: int) -> int:
    """A query parameter from 1 to `most`."""
    text = str(query.get(name) or default)
    if not (text.isascii() and text.isdecimal() and len(text) < 10 and 1 <= int(text) <= most):
        raise Invalid(f"Use a whole number from 1 to {most}.", field=name)
    return int(text)
