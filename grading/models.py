from django.db import models

from accounts.models import BrainRecord
from inbox.models import Entry
from workflows.models import Run, Workflow


class GradeSource(models.TextChoices):
    JUDGE = "judge"
    CORRECTION = "correction"


class Grade(BrainRecord):
    """One grade given to a run. Each source's newest stands; the rest are history."""

    run = models.ForeignKey(Run, models.PROTECT, related_name="grades", db_index=False)
    source = models.CharField(max_length=10, choices=GradeSource)
    # None clears a correction.
    value = models.PositiveSmallIntegerField(null=True)
    entry = models.ForeignKey(
        Entry, models.PROTECT, null=True, related_name="grades", db_index=False
    )
    reason = models.TextField(blank=True)
    given_by = models.TextField()
    # The regression watch finds its work by this, so giving a grade need not tell it anything.
    watched = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["run", "created_at"], name="grades_of_run"),
            models.Index(
                fields=["entry"], condition=models.Q(entry__isnull=False), name="grades_of_entry"
            ),
            models.Index(fields=["id"], condition=models.Q(watched=False), name="grades_unwatched"),
        ]


class Watch(models.Model):
    """What people have already been told about a workflow's grades."""

    workflow = models.OneToOneField(Workflow, models.CASCADE, primary_key=True, related_name="+")
    # The run at which the last drop was found. The test starts afresh after it.
    alarm_run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+")
    is_stalled = models.BooleanField(default=False)


class DailyTally(models.Model):
    """Part of one day's totals for one workflow. See `grading.tallies`."""

    workflow = models.ForeignKey(Workflow, models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()
    zone = models.CharField(max_length=64)
    lane = models.PositiveSmallIntegerField()
    runs = models.BigIntegerField()
    graded = models.BigIntegerField()
    total = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["workflow", "day", "zone", "lane"], name="one_tally")
        ]
