"""Narrowing the event log."""

import json
from datetime import date, datetime, time
from uuid import UUID

import django_filters
from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.events import events_visible_to
from accounts.models import Event
from core.filtering import Filters
from core.references import is_uuid

_MOST_WORDS = 8


class EventFilter(Filters):
    """Days begin and end in the reader's zone."""

    q = django_filters.CharFilter(method="search", max_length=255)
    action = django_filters.CharFilter(field_name="verb")
    person = django_filters.UUIDFilter(field_name="actor_id")
    within = django_filters.UUIDFilter(field_name="brain_id")
    since = django_filters.DateFilter(method="from_day")
    until = django_filters.DateFilter(method="to_day")

    def visible(self) -> QuerySet[Event]:
        return events_visible_to(self.actor)

    def search(self, events: QuerySet[Event], _: str, text: str) -> QuerySet[Event]:
        """The events of whatever has this name, and any others that hold each of its words."""
        holding = Q(*map(_holding, text.split()[:_MOST_WORDS]))
        return events.filter(Q(subject_id__in=self.subjects_named(text)) | holding)

    def subjects_named(self, name: str) -> list[UUID]:
        return [UUID(name)] if is_uuid(name) else []

    def from_day(self, events: QuerySet[Event], _: str, day: date) -> QuerySet[Event]:
        return events.filter(created_at__gte=_moment(day, time.min))

    def to_day(self, events: QuerySet[Event], _: str, day: date) -> QuerySet[Event]:
        return events.filter(created_at__lte=_moment(day, time.max))


def _holding(word: str) -> Q:
    # The detail is compared as the text that each database makes of its JSON.
    in_json = json.dumps(word, ensure_ascii=connection.vendor == "sqlite")[1:-1]
    return (
        Q(text__detail__icontains=in_json)
        | Q(text__subject_label__icontains=word)
        | Q(text__actor_name__icontains=word)
    )


def _moment(day: date, clock: time) -> datetime:
    # At the very ends of the calendar, a change of zone overflows.
    within_reason = min(max(day, date(2, 1, 1)), date(9998, 1, 1))
    return datetime.combine(within_reason, clock, timezone.get_current_timezone())
