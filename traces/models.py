"""What outside agents report over OpenTelemetry. A trace id ties each row to its run."""

from django.db import models

from accounts.models import BrainRecord
from core.limits import CODE_CHARACTERS

TRACE_ID_CHARACTERS = 32


class Trace(BrainRecord):
    """The row that exports of one trace lock, and that remembers what has followed from it."""

    trace_id = models.CharField(max_length=TRACE_ID_CHARACTERS)
    received_at = models.DateTimeField()
    # When to look at it next. Anything that arrives for the trace sets it again.
    finalise_at = models.DateTimeField(null=True)
    evals_started = models.BooleanField(default=False)
    failure_reported = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["brain", "trace_id"], name="trace_id")]
        indexes = [
            models.Index(
                fields=["finalise_at"],
                condition=models.Q(finalise_at__isnull=False),
                name="traces_to_finalise",
            )
        ]


class SpanBatch(BrainRecord):
    """What one export brought for one trace. Spans are only ever read a trace at a time."""

    trace_id = models.CharField(max_length=TRACE_ID_CHARACTERS)
    # Kept apart so that a late span can update its run without any body being loaded.
    facts = models.BinaryField()
    body = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["brain", "trace_id"], name="batches_of_trace")]


class ModelResponse(BrainRecord):
    """Finds the trace for a score that names only the provider's id of a response."""

    response_id = models.CharField(max_length=CODE_CHARACTERS)
    trace_id = models.CharField(max_length=TRACE_ID_CHARACTERS)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["brain", "response_id"], name="model_response_id")
        ]


class Score(BrainRecord):
    """An outside judge's result, as it came. It may arrive before the trace that it judges."""

    # Blank until the response that the score names has arrived.
    trace_id = models.CharField(max_length=TRACE_ID_CHARACTERS, blank=True)
    response_id = models.CharField(max_length=CODE_CHARACTERS, blank=True)
    # Of everything that was sent, so that a repeated export adds nothing.
    digest = models.CharField(max_length=32)
    name = models.CharField(max_length=CODE_CHARACTERS)
    value = models.FloatField(null=True)
    label = models.TextField(blank=True)
    explanation = models.TextField(blank=True)
    error = models.TextField(blank=True)
    scored_at = models.DateTimeField()
    became_grade = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["brain", "digest"], name="score_digest")]
        indexes = [
            models.Index(fields=["brain", "trace_id", "response_id"], name="scores_of_trace")
        ]
