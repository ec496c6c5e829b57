"""Workflows, their runs, and the steps of each run."""

from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from accounts.models import BrainRecord, Record, ReferencedRecord
from core.limits import CODE_CHARACTERS


class Workflow(BrainRecord):
    """What runs and grades hang on. What a workflow does is in its file, in a release."""

    code = models.CharField(max_length=CODE_CHARACTERS)
    name = models.TextField()
    description = models.TextField(blank=True)
    type = models.CharField(max_length=20, blank=True)
    version = models.PositiveIntegerField(default=1)
    # It has no file: an agent that runs elsewhere reports to it.
    is_external = models.BooleanField(default=False)
    retired_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["brain", "code"], name="workflow_code")]

    @property
    def label(self) -> str:
        return self.code


class RunStatus(models.TextChoices):
    QUEUED = "Queued"
    RUNNING = "Running"
    AWAITING_INPUT = "AwaitingInput", "Awaiting input"
    COMPLETED = "Completed"
    FAILED = "Failed"


FINISHED_STATUSES = (RunStatus.COMPLETED, RunStatus.FAILED)
INCOMPLETE = "This trace is incomplete: its root span has not arrived."


class Origin(models.TextChoices):
    API = "api", "API"
    CHAT = "chat"
    TASK = "task"
    EVAL = "eval"
    TOOL = "tool"
    RECORDED = "recorded"
    TRACE = "trace"


def index_where_set(name: str, field: str, *others: str) -> models.Index:
    """Most rows have nothing in this column, so the index stays small."""
    condition = models.Q(**{f"{field}__isnull": False})
    return models.Index(fields=list(others or [field]), name=name, condition=condition)


class Run(ReferencedRecord):
    """What was asked and what came of it. It may have an `Execution` and a `Headline`."""

    workflow = models.ForeignKey(Workflow, models.PROTECT, related_name="runs", db_index=False)
    status = models.CharField(max_length=16, choices=RunStatus, default=RunStatus.QUEUED)
    origin = models.CharField(max_length=10, choices=Origin)
    release_id = models.UUIDField(null=True)
    version = models.CharField(max_length=CODE_CHARACTERS, blank=True)
    trace_id = models.CharField(max_length=32, null=True)  # noqa: DJ001

    input = models.TextField(blank=True)
    variables = models.JSONField(default=dict)
    # The entry and the task as they were approved, shaped as templates read them.
    frozen = models.JSONField(default=dict)
    response = models.TextField(blank=True)
    error = models.TextField(blank=True)
    cancelled = models.BooleanField(default=False)
    notes = models.JSONField(default=list)

    model = models.TextField(blank=True)
    step_count = models.PositiveIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    cost = models.DecimalField(max_digits=14, decimal_places=6, null=True)
    started_at = models.DateTimeField(null=True)
    completed_at = models.DateTimeField(null=True)

    parent = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="children", db_index=False
    )
    # The top of the call tree, if that is another run.
    root_id = models.UUIDField(null=True)
    nesting = models.PositiveSmallIntegerField(default=1)
    subject = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="evals", db_index=False
    )
    hops = models.PositiveIntegerField(default=0)
    entry_depth = models.PositiveIntegerField(default=0)
    # The other call trees that led to this run.
    caused_by = models.JSONField(default=list)

    # Not stored: it was only just made, so there is no headline to look for.
    is_new = False

    class Meta(ReferencedRecord.Meta):
        constraints = [
            *ReferencedRecord.Meta.constraints,
            models.UniqueConstraint(
                fields=["brain", "trace_id"],
                condition=models.Q(trace_id__isnull=False),
                name="one_run_per_trace",
            ),
        ]
        indexes = [
            models.Index(fields=["brain", "created_at", "id"], name="runs_newest"),
            models.Index(fields=["brain", "status", "created_at", "id"], name="runs_by_status"),
            models.Index(fields=["workflow", "created_at", "id"], name="runs_of_workflow"),
            models.Index(fields=["brain", "origin", "created_at", "id"], name="runs_by_origin"),
            models.Index(
                fields=["brain", "workflow", "status", "created_at", "id"],
                name="runs_by_workflow_status",
            ),
            index_where_set("runs_of_parent", "parent"),
            index_where_set("runs_of_tree", "root_id"),
            index_where_set("runs_of_subject", "subject"),
        ]

    def refresh_from_db(self, *args: Any, **kwargs: Any) -> None:
        self.is_new = False
        super().refresh_from_db(*args, **kwargs)

    @property
    def is_at_work(self) -> bool:
        return self.status in (RunStatus.QUEUED, RunStatus.RUNNING)

    @property
    def is_finished(self) -> bool:
        return self.status in FINISHED_STATUSES

    @property
    def is_parked(self) -> bool:
        return hasattr(self, "execution") and self.execution.is_parked

    @property
    def is_graded(self) -> bool:
        return not self.is_new and hasattr(self, "headline")

    @property
    def grading(self) -> int | None:
        return self.headline.value if self.is_graded else None

    @property
    def band(self) -> str | None:
        return self.headline.band if self.is_graded else None

    @property
    def grading_entry_reference(self) -> str:
        return self.headline.entry_reference if self.is_graded else ""

    @property
    def is_corrected(self) -> bool:
        return self.is_graded and self.headline.is_corrected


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
