"""The messages of a run."""

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from accounts.models import Record
from workflows.models.runs import Run


class StepRole(models.TextChoices):
    SYSTEM = "system"
    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"
    NOTE = "note"


class Step(Record):
    """One message of a run. The steps are the run's only checkpoint."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="steps", db_index=False)
    position = models.PositiveIntegerField()
    role = models.CharField(max_length=10, choices=StepRole)
    content = models.TextField(blank=True)
    thinking = models.TextField(blank=True)
    is_error = models.BooleanField(default=False)

    # What an assistant step asks for: [{"id", "name", "arguments"}].
    tool_calls = models.JSONField(default=list)
    # What a tool step answers.
    tool_call_id = models.TextField(blank=True)
    tool_name = models.TextField(blank=True)
    arguments = models.JSONField(null=True)

    model = models.TextField(blank=True)
    finish_reason = models.TextField(blank=True)
    max_tokens = models.PositiveIntegerField(null=True)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    cache_read_tokens = models.PositiveBigIntegerField(default=0)
    cache_write_tokens = models.PositiveBigIntegerField(default=0)
    cost = models.DecimalField(max_digits=14, decimal_places=6, null=True)
    # A step ends at its `created_at`.
    started_at = models.DateTimeField(null=True)
    # What the runner needs to resume from here, such as the provider's own message.
    native = models.JSONField(null=True, encoder=DjangoJSONEncoder)

    # Not stored: a preview of this step left some of its text out.
    is_cut = False

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "position"], name="one_step_per_position"),
            models.UniqueConstraint(
                fields=["run", "tool_call_id"],
                condition=models.Q(role="tool"),
                name="one_result_per_call",
            ),
        ]
