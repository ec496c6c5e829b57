from django.db import models

from accounts.models import Brain, Record


class CallbackSecret(Record):
    """What a brain's callbacks are signed with. Made when it is first needed."""

    brain = models.OneToOneField(Brain, models.CASCADE, related_name="+")
    encrypted_secret = models.TextField()
