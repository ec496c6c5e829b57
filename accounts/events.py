"""Writing and reading the event log."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import Model, QuerySet

from accounts.actor import Actor
from accounts.models import Brain, Event, EventText, Record
from core.sql import fetch, insert_together
from core.text import storable_json

# It steps through the index from each verb to the next, where DISTINCT would read every event.
_VERBS = """WITH RECURSIVE verbs (verb) AS (
    SELECT min(verb) FROM accounts_event WHERE organisation_id = %s
    UNION ALL
    SELECT (SELECT min(verb) FROM accounts_event WHERE organisation_id = %s AND verb > verbs.verb)
    FROM verbs WHERE verb IS NOT NULL
) SELECT verb FROM verbs WHERE verb IS NOT NULL"""


def record_event(*, actor: Actor, subject: Record, verb: str, **detail: Any) -> None:
    store_event(new_event(actor=actor, subject=subject, verb=verb, **detail))


def new_event(*, actor: Actor, subject: Record, verb: str, **detail: Any) -> Event:
    """An unsaved event, for operations that store many at once."""
    event = Event(
        organisation_id=actor.organisation_id,
        brain_id=subject.id if isinstance(subject, Brain) else getattr(subject, "brain_id", None),
        actor_kind=actor.kind,
        actor_id=actor.id,
        subject_type=subject.subject_type,
        subject_id=subject.id,
        verb=verb,
    )
    given = {key: each for key, each in detail.items() if each is not None and each != ""}
    event.text = EventText(
        actor_name=actor.name, subject_label=subject.label, detail=storable_json(given)
    )
    return event


def store_event(event: Event, *records: Model) -> None:
    """Any new records that the event tells of can be stored with it, which saves statements."""
    insert_together(*records, event, event.text)


def store_events(events: Sequence[Event]) -> None:
    Event.objects.bulk_create(events)
    EventText.objects.bulk_create(event.text for event in events)


def events_visible_to(actor: Actor) -> QuerySet[Event]:
    events = Event.objects.select_related("text").filter(organisation_id=actor.organisation_id)
    return events.filter(brain_id=actor.brain.id) if actor.brain else events


def verbs_used_in(organisation_id: UUID) -> list[str]:
    return [verb for (verb,) in fetch(_VERBS, [organisation_id.hex] * 2)]


def timeline(actor: Actor, *subjects: Record) -> QuerySet[Event]:
    """What happened to these records, oldest first."""
    events = events_visible_to(actor).filter(subject_id__in=[each.id for each in subjects])
    return events.order_by("created_at", "id")
