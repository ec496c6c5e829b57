"""Bearer secrets. Only a digest is kept, so each is shown once."""

from django.db import models

from accounts.models.people import Organisation, Role, User
from accounts.models.records import Record
from accounts.models.scoped import BrainRecord


class Secret(Record):
    digest = models.CharField(max_length=64, unique=True)
    # The first few characters, for telling secrets apart in a list.
    hint = models.CharField(max_length=12)
    name = models.CharField(max_length=200, blank=True)
    revoked_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @property
    def label(self) -> str:
        return f"{self.name} ({self.hint}…)" if self.name else f"{self.hint}…"


class KeyScope(models.TextChoices):
    ASK = "ask", "Ask: request approvals, ask questions and send messages"
    REPORT = "report", "Report: record runs, send traces and file entries"
    GRADE = "grade", "Grade: set grades, send scores and start evals"
    RUN = "run", "Run: start workflows and, with read, change entries and tasks"
    READ = "read", "Read: everything in the brain, and the list of members"


class BrainKey(Secret, BrainRecord):
    scopes = models.JSONField()
    can_approve = models.BooleanField(default=False)

    class Meta:
        verbose_name = "key"
        indexes = [models.Index(fields=["brain"], name="keys_of_brain")]


class PersonalToken(Secret):
    user = models.ForeignKey(User, models.PROTECT, related_name="tokens")


class Invitation(Secret):
    """A one-time link. The first owner's has no email: whoever started the server gives one."""

    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="invitations")
    email = models.EmailField(blank=True)
    role = models.CharField(max_length=10, choices=Role)
    expires_at = models.DateTimeField()

    @property
    def label(self) -> str:
        return self.email or "the first owner"
