from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from accounts.models.records import Record


class ActorKind(models.TextChoices):
    MEMBER = "member"
    KEY = "key"
    RUN = "run"
    SYSTEM = "system"


class Event(Record):
    """Who did what, and when. Rows are only ever added, and outlive what they name."""

    organisation_id = models.UUIDField()
    brain_id = models.UUIDField(null=True)
    actor_kind = models.CharField(max_length=10, choices=ActorKind)
    actor_id = models.UUIDField(null=True)
    actor_name = models.TextField()
    subject_type = models.CharField(max_length=40)
    subject_id = models.UUIDField()
    subject_label = models.TextField()
    verb = models.CharField(max_length=60)
    detail = models.JSONField(default=dict, encoder=DjangoJSONEncoder)

    class Meta:
        indexes = [
            models.Index(fields=["organisation_id", "created_at", "id"], name="events_newest"),
            models.Index(fields=["brain_id", "created_at", "id"], name="events_of_brain"),
            models.Index(fields=["actor_id", "created_at", "id"], name="events_of_actor"),
            # Without the organisation and the order, SQLite would prefer `events_newest`.
            models.Index(
                fields=["subject_id", "organisation_id", "created_at", "id"],
                name="events_of_subject",
            ),
        ]
