"""The bases of every serializer. They check shapes: values are for the operation to judge."""

import copy
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import Any

from rest_framework import serializers

from core.errors import Invalid
from core.text import quoted

Fields = dict[str, serializers.Field[Any, Any, Any, Any]]


class Serializer(serializers.Serializer[Any]):
    def get_fields(self) -> Fields:
        """DRF would construct each field anew for each request. Only nested ones need that."""
        return {
            name: copy.deepcopy(field)
            if isinstance(field, serializers.BaseSerializer)
            else copy.copy(field)
            for name, field in _fields_of(type(self)).items()
        }


@cache
def _fields_of(kind: type[Serializer]) -> Fields:
    return serializers.Serializer.get_fields(kind())


class RowSerializer(Serializer):
    """Shows a record or, far faster, a row of `.values(*columns())`."""

    @classmethod
    def columns(cls) -> list[str]:
        sources = (field.source or name for name, field in _fields_of(cls).items())
        return [str(source).replace(".", "__") for source in sources]

    @cached_property
    def _readers(self) -> list[tuple[str, str, Callable[[Any], Any]]]:
        pairs = zip(self.fields.items(), self.columns(), strict=True)
        return [(name, column, field.to_representation) for (name, field), column in pairs]

    def to_representation(self, instance: Any) -> dict[str, Any]:
        if not isinstance(instance, dict):
            return super().to_representation(instance)
        return {
            name: None if (value := instance[column]) is None else show(value)
            for name, column, show in self._readers
        }


class BodySerializer(Serializer):
    """A request's body. A field it does not know is refused, since it is probably a misspelling."""

    def run_validation(self, data: Any = None) -> Any:
        if not isinstance(data, Mapping):
            raise Invalid("The body must be a JSON object.")
        for name in data.keys() - self.fields.keys():
            known = ", ".join(self.fields)
            raise Invalid(f"{quoted(name)} is not a field here. The fields are {known}.")
        return super().run_validation(dict(data))


class OptionsSerializer(BodySerializer):
    """A body in which null is the same as leaving a field out."""

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in attrs.items() if value is not None}
