from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from accounts.models.records import Record


class ActorKind(models.TextChoices):
    MEMBER = "member"
    KEY = "key"
    RUN = "run"
    SYSTEM = "system"


class Event(Record):
    """Who did what and when, as ids. Rows are only ever added, and outlive what they name."""

    organisation_id = models.UUIDField()
    brain_id = models.UUIDField(null=True)
    actor_kind = models.CharField(max_length=10, choices=ActorKind)
    actor_id = models.UUIDField(null=True)
    subject_type = models.CharField(max_length=40)
    subject_id = models.UUIDField()
    verb = models.CharField(max_length=60)

    class Meta:
        indexes = [
            models.Index(fields=["organisation_id", "created_at", "id"], name="events_newest"),
            models.Index(fields=["brain_id", "created_at", "id"], name="events_of_brain"),
            models.Index(fields=["actor_id", "created_at", "id"], name="events_of_actor"),
            models.Index(
                fields=["organisation_id", "verb", "created_at", "id"], name="events_by_verb"
            ),
            # Without the organisation and the order, SQLite would prefer `events_newest`.
            models.Index(
                fields=["subject_id", "organisation_id", "created_at", "id"],
                name="events_of_subject",
            ),
        ]

    @property
    def actor_name(self) -> str:
        return self.text.actor_name

    @property
    def subject_label(self) -> str:
        return self.text.subject_label

    @property
    def detail(self) -> dict[str, Any]:
        return dict(self.text.detail)


class EventText(models.Model):
    """An event's words. They are kept beside the append-only table, where they can be erased."""

    event = models.OneToOneField(Event, models.PROTECT, primary_key=True, related_name="text")
    actor_name = models.TextField()
    subject_label = models.TextField()
    detail = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
