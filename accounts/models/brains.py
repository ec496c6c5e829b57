import json
from zoneinfo import ZoneInfo

from django.db import models
from django.utils import timezone as clock

from accounts.models.people import Member, Organisation
from accounts.models.records import Record
from core.encryption import decrypt, encrypt


class LearningMode(models.TextChoices):
    OFF = "off"
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


class Brain(Record):
    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="brains")
    slug = models.SlugField(max_length=63)
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    owner = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    is_sample = models.BooleanField(default=False)
    learning_mode = models.CharField(max_length=10, choices=LearningMode, default=LearningMode.OFF)
    timezone = models.CharField(max_length=64, default="UTC")
    # The live set of files. Not a foreign key, because links point down.
    release_id = models.UUIDField(null=True)
    encrypted_variables = models.TextField(blank=True)
    updated_at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["organisation", "slug"], name="one_brain_per_slug")
        ]

    @property
    def label(self) -> str:
        return self.slug

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def variables(self) -> dict[str, str]:
        """The brain's `.env`, decrypted."""
        return json.loads(decrypt(self.encrypted_variables)) if self.encrypted_variables else {}

    def set_variables(self, variables: dict[str, str]) -> None:
        self.change(encrypted_variables=encrypt(json.dumps(variables)))
