"""Saving a form that may have been open while someone else changed the same thing."""

from collections.abc import Callable, Mapping
from typing import Any

from django import forms

from accounts.actor import Actor
from accounts.models import Organisation
from console.views import cleaned
from core.errors import Conflict
from core.transactions import atomically


class EditForm(forms.Form):
    """It sends back what each field showed at first, beside what it shows now."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for field in self.fields.values():
            field.show_hidden_initial = True

    @atomically
    def save(
        self, actor: Actor, *, read: Callable[[], Mapping[str, Any]], write: Callable[..., object]
    ) -> None:
        """Write what `read` gives, with the changes that were made on this form."""
        Organisation(id=actor.organisation_id).locked()  # so that its forms are saved in turn
        stored = read()
        if changes := self._changes_to(stored):
            write(actor=actor, **{name: stored[name] for name in self.fields} | changes)

    def _changes_to(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        values, changes = cleaned(self), {}
        for bound in self:
            shown = self.data.get(bound.html_initial_name, stored[bound.name])
            before, typed, now = map(bound.field.to_python, (shown, bound.data, stored[bound.name]))
            if typed in (before, now):
                continue
            if now != before:
                raise Conflict(
                    f"Nothing was saved, because “{bound.label}” has changed since you opened "
                    "this page. Open it again to see what it is now."
                )
            changes[bound.name] = values[bound.name]
        return changes
