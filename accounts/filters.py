"""Narrowing the event log."""

from datetime import date, datetime, time

import django_filters
from django.db.models import QuerySet
from django.utils import timezone

from accounts.events import events_visible_to
from accounts.models import Event
from core.filtering import Filters


class EventFilter(Filters):
    """Days begin and end in the reader's zone."""

    person = django_filters.UUIDFilter(field_name="actor_id")
    within = django_filters.UUIDFilter(field_name="brain_id")
    since = django_filters.DateFilter(method="from_day")
    until = django_filters.DateFilter(method="to_day")

    def visible(self) -> QuerySet[Event]:
        return events_visible_to(self.actor)

    def from_day(self, events: QuerySet[Event], _: str, day: date) -> QuerySet[Event]:
        return events.filter(created_at__gte=_moment(day, time.min))

    def to_day(self, events: QuerySet[Event], _: str, day: date) -> QuerySet[Event]:
        return events.filter(created_at__lte=_moment(day, time.max))


def _moment(day: date, clock: time) -> datetime:
    # At the very ends of the calendar, a change of zone overflows.
    within_reason = min(max(day, date(2, 1, 1)), date(9998, 1, 1))
    return datetime.combine(within_reason, clock, timezone.get_current_timezone())
