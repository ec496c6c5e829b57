from django.db import models

from accounts.models import Organisation, Record


class Credential(Record):
    """The name of a secret that agents may ask to use, and how much is at stake. Never a value."""

    class Level(models.IntegerChoices):
        LOW = 1, "L1 · low"
        MEDIUM = 2, "L2 · medium"
        HIGH = 3, "L3 · high"
        CRITICAL = 4, "L4 · critical"

    organisation = models.ForeignKey(
        Organisation, models.CASCADE, related_name="credentials", db_index=False
    )
    name = models.CharField(max_length=255)
    level = models.PositiveSmallIntegerField(choices=Level)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["organisation", "name"], name="credential_name")
        ]

    @property
    def label(self) -> str:
        return self.name
