"""Narrowing the event log."""

from collections.abc import Mapping
from datetime import date, datetime, time
from typing import Any

import django_filters
from django import forms
from django.db.models import QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.events import events_visible_to
from accounts.models import Event, Member
from accounts.queries import brains_visible_to
from core.filtering import Filters

_DAY = forms.DateInput({"type": "date", "min": "2000-01-01", "max": "2999-12-31"})


class EventFilter(Filters):
    """Days begin and end in the reader's zone."""

    person = django_filters.ChoiceFilter(field_name="actor_id", label="Who", empty_label="Anyone")
    within = django_filters.ChoiceFilter(field_name="brain_id", label="Brain", empty_label="Any")
    since = django_filters.DateFilter(method="from_day", label="From", widget=_DAY)
    until = django_filters.DateFilter(method="to_day", label="To", widget=_DAY)

    def __init__(self, data: Mapping[str, Any], *, actor: Actor) -> None:
        super().__init__(data, actor=actor)
        members = Member.objects.filter(organisation=actor.organisation_id).order_by("user__email")
        self.filters["person"].extra["choices"] = list(members.values_list("id", "user__email"))
        self._brain_names = dict(brains_visible_to(actor).values_list("id", "name"))
        self.filters["within"].extra["choices"] = list(self._brain_names.items())

    def visible(self) -> QuerySet[Event]:
        return events_visible_to(self.actor)

    def brain_name(self, event: Event) -> str:
        return self._brain_names.get(event.brain_id, "") if event.brain_id else ""

    def from_day(self, events: QuerySet[Event], _: str, day: date) -> QuerySet[Event]:
        return events.filter(created_at__gte=_moment(day, time.min))

    def to_day(self, events: QuerySet[Event], _: str, day: date) -> QuerySet[Event]:
        return events.filter(created_at__lte=_moment(day, time.max))


def _moment(day: date, clock: time) -> datetime:
    # At the very ends of the calendar, a change of zone overflows.
    within_reason = min(max(day, date(2, 1, 1)), date(9998, 1, 1))
    return datetime.combine(within_reason, clock, timezone.get_current_timezone())
