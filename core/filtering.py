"""The filters that a list takes from its URL, the same in the API and in the console."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, ClassVar

import django_filters
from django import forms
from django.db.models import QuerySet
from django_filters.fields import IsoDateTimeField
from django_filters.filterset import FilterSet

from core.errors import Invalid


class _AnyCaseChoice(forms.ChoiceField):
    def to_python(self, value: Any) -> str:
        known = {str(choice).lower(): str(choice) for choice, _ in self.choices}  # type: ignore[union-attr, misc]
        return known.get(str(value).lower(), str(value)) if value else ""

    def validate(self, value: str) -> None:
        if value and not self.valid_value(value):
            names = ", ".join(str(choice) for choice, _ in self.choices)  # type: ignore[union-attr, misc]
            raise forms.ValidationError(f"Use one of {names}.")


class OneOf(django_filters.Filter):
    """One of `choices`, in any letter case."""

    field_class: Any = _AnyCaseChoice

    def filter(self, qs: QuerySet[Any], value: str) -> QuerySet[Any]:
        return qs.filter(**{self.field_name: value}) if value else qs


class _TimeInAddress(IsoDateTimeField):
    def to_python(self, value: Any) -> datetime | None:
        # An offset's "+" arrives as a space unless the caller thought to escape it.
        with_plus = re.sub(r"(?<=:\d\d)(\.\d+)? (?=\d\d:?\d\d$)", r"\1+", str(value or ""))
        parsed: datetime | None = super().to_python(with_plus)
        return parsed


class CreatedSince(django_filters.IsoDateTimeFilter):
    """An ISO 8601 time."""

    field_class: Any = _TimeInAddress

    def filter(self, qs: QuerySet[Any], value: datetime | None) -> QuerySet[Any]:
        try:
            return qs.filter(created_at__gte=value.astimezone(UTC)) if value else qs
        except OverflowError:
            raise Invalid("That time is out of range.", field=self.field_name) from None


class Filters(FilterSet):
    """Subclasses name their filters and say in `visible` what the actor may see."""

    # Set by the metaclass, where the type checker does not see them.
    base_filters: ClassVar[dict[str, Any]]
    declared_filters: ClassVar[dict[str, Any]]

    def __init__(
        self, data: Mapping[str, Any], queryset: QuerySet[Any] | None = None, *, actor: Any
    ) -> None:
        self.actor = actor
        rows = self.visible() if queryset is None else queryset
        super().__init__(data, queryset=rows)  # type: ignore[no-untyped-call]

    def visible(self) -> QuerySet[Any]:
        raise NotImplementedError

    def matching(self) -> QuerySet[Any]:
        for field, messages in self.errors.items():
            raise Invalid(messages[0], field=field)
        matched: QuerySet[Any] = self.qs
        return matched
