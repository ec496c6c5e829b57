from django.db import models


class Heartbeat(models.Model):
    """A worker's sign of life, by the database's clock so that machines need not agree on time."""

    worker = models.CharField(primary_key=True, max_length=100)
    started_at = models.DateTimeField()
    beat_at = models.DateTimeField()


class Setback(models.Model):
    """A row whose job raised. Workers pass it over for a time, and then try it alone."""

    job = models.CharField(max_length=100)
    row_id = models.UUIDField()
    failures = models.PositiveIntegerField()
    until = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "row_id"], name="one_setback_each")]
