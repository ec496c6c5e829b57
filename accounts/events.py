"""Writing and reading the event log."""

from typing import Any

from django.db.models import QuerySet

from accounts.actor import Actor
from accounts.models import Brain, Event, Record
from core.text import storable_json


def record_event(*, actor: Actor, subject: Record, verb: str, **detail: Any) -> Event:
    return new_event(actor=actor, subject=subject, verb=verb, **detail).insert()


def new_event(*, actor: Actor, subject: Record, verb: str, **detail: Any) -> Event:
    """An unsaved event, for operations that store many at once."""
    return Event(
        organisation_id=actor.organisation_id,
        brain_id=subject.id if isinstance(subject, Brain) else getattr(subject, "brain_id", None),
        actor_kind=actor.kind,
        actor_id=actor.id,
        actor_name=actor.name,
        subject_type=subject._meta.model_name or "",
        subject_id=subject.id,
        subject_label=subject.label,
        verb=verb,
        detail=storable_json(
            {key: each for key, each in detail.items() if each is not None and each != ""}
        ),
    )


def events_visible_to(actor: Actor) -> QuerySet[Event]:
    events = Event.objects.filter(organisation_id=actor.organisation_id)
    return events.filter(brain_id=actor.brain.id) if actor.brain else events


def timeline(actor: Actor, *subjects: Record) -> QuerySet[Event]:
    """What happened to these records, oldest first."""
    events = events_visible_to(actor).filter(subject_id__in=[each.id for each in subjects])
    return events.order_by("created_at", "id")
