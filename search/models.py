"""The index. It only says where to look, so the records themselves always have the last word."""

from django.db import models


class Change(models.Model):
    """Text has been written that the index lacks. Triggers add these, and indexing removes them."""

    source = models.CharField(max_length=10)
    owner_id = models.UUIDField()
    # The record's `created_at`, which is its place in its partition.
    at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["owner_id", "source", "at"], name="changes_in_order")]


class Partition(models.Model):
    """The records of one source that one brain or organisation owns, in order of creation."""

    source = models.CharField(max_length=10)
    owner_id = models.UUIDField()
    indexed_until = models.DateTimeField(null=True)
    # Rises with each segment written, so that of two workers who did the same work, one stores it.
    revision = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner_id", "source"], name="one_partition")]


class Segment(models.Model):
    """A few hundred neighbours in a partition, which the full-text index holds as one document.

    Both ends are included, and no two segments of a partition overlap.
    """

    partition = models.ForeignKey(
        Partition, models.CASCADE, related_name="segments", db_index=False
    )
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["partition", "ends_at"], name="segments_in_order")]
