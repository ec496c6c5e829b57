"""Checking the shape of a request. What its values may be is for the operation to say."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from rest_framework import serializers

from core.errors import Invalid
from core.text import quoted


class Text(serializers.CharField):
    """A JSON string, exactly as it was sent."""

    def __init__(self, **options: Any) -> None:
        options = {"allow_blank": True, "trim_whitespace": False} | options
        super().__init__(**options)

    def run_validators(self, value: Any) -> None:
        """Whether a NUL is refused or marked depends on the field's purpose."""

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return str(data)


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


def optional_text(**options: Any) -> Text:
    return Text(required=False, allow_null=True, **options)


class Shape(serializers.Serializer[Any]):
    """Describes an answer in the OpenAPI document. Views build theirs directly, for speed."""


class Body(Shape):
    """A request's body. A field it does not know is refused, since it is probably a misspelling."""

    @classmethod
    def read(cls, data: object) -> dict[str, Any]:
        if not isinstance(data, Mapping):
            raise Invalid("The body must be a JSON object.")
        body = _reader(cls)
        for name in data.keys() - body.fields.keys():
            known = ", ".join(body.fields)
            raise Invalid(f"{quoted(name)} is not a field here. The fields are {known}.")
        try:
            return dict(body.run_validation(dict(data)))
        except serializers.ValidationError as error:
            name, problem = next(iter(serializers.as_serializer_error(error).items()))
            raise Invalid(_first_message(problem), field=name) from None


class Options(Body):
    @classmethod
    def read(cls, data: object) -> dict[str, Any]:
        """Keyword arguments, in which null is the same as leaving a field out."""
        return {name: value for name, value in super().read(data).items() if value is not None}


@cache
def _reader(kind: type[Body]) -> Body:
    """Making a serializer copies all its fields. One without data of its own can be shared."""
    return kind()


def _first_message(problem: Any) -> str:
    while not isinstance(problem, str):
        problem = next(iter(problem.values() if isinstance(problem, Mapping) else problem))
    return str(problem)


def whole_number(query: Mapping[str, Any], name: str, *, default: int, most: int) -> int:
    """A query parameter from 1 to `most`."""
    text = str(query.get(name) or default)
    if not (text.isascii() and text.isdecimal() and len(text) < 10 and 1 <= int(text) <= most):
        raise Invalid(f"Use a whole number from 1 to {most}.", field=name)
    return int(text)
