from django.db import models

from accounts.models import BrainRecord
from core.limits import CODE_CHARACTERS


class AnsweredCall(BrainRecord):
    """The answer to a call that carried an Idempotency-Key, kept for its repeats."""

    key = models.CharField(max_length=CODE_CHARACTERS)
    fingerprint = models.CharField(max_length=64)
    answer = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["brain", "key"], name="one_answer_per_key")]
        indexes = [models.Index(fields=["brain", "created_at"], name="answers_oldest")]
