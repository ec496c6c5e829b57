"""The controls above a list. Its FilterSet decides what they mean, as it does for the API."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django import forms

from core.filtering import Filters


def select(choices: Iterable[Any], label: str | None = None, blank: str = "All") -> forms.Field:
    return forms.ChoiceField(label=label, required=False, choices=[("", blank), *choices])


def date_input(label: str | None = None, **limits: str) -> forms.Field:
    widget = forms.DateInput({"type": "date", **limits})
    return forms.DateField(label=label, required=False, widget=widget)


def controls_for(filters: Filters, names: Sequence[str], own: Mapping[str, Any]) -> forms.Form:
    """A control for each name: the one in `own`, else the one that suits its filter."""
    form = forms.Form()
    for name in names:
        field = form.fields[name] = own.get(name) or _control(filters.form.fields[name])
        chosen = field.initial = str(filters.form.cleaned_data[name] or "")
        if isinstance(field, forms.ChoiceField) and not field.valid_value(chosen):
            field.choices = [*field.widget.choices, (chosen, chosen)]
    return form


def _control(field: forms.Field) -> forms.Field:
    if isinstance(field, forms.ChoiceField):
        return select(choice for choice in field.widget.choices if choice[0])
    return date_input() if isinstance(field, forms.DateField) else forms.CharField(required=False)
