from django.db import models


class Heartbeat(models.Model):
    """A worker's sign of life, by the database's clock so that machines need not agree on time."""

    worker = models.CharField(primary_key=True, max_length=100)
    started_at = models.DateTimeField()
    beat_at = models.DateTimeField()
