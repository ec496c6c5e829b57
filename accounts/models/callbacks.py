from django.db import models

from accounts.models.brains import Brain
from accounts.models.records import Record


class CallbackSecret(Record):
    """What a brain's callbacks are signed with. It is made with the brain."""

    brain = models.OneToOneField(Brain, models.CASCADE, related_name="+")
    encrypted_secret = models.TextField()
