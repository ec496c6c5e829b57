"""Workflows, their runs, and the grade that counts for each run."""

from typing import Any

from django.db import models
from django.db.models.functions import Coalesce

from accounts.models import BaseModel, Brain, BrainRecord, ReferencedRecord
from core.limits import CODE_CHARACTERS
from core.references import REFERENCE_LENGTH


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
    def headline(self) -> "Headline | None":
        return None if self.is_new else getattr(self, "stored_headline", None)

    @property
    def grading(self) -> int | None:
        return self.headline.value if self.headline else None

    @property
    def band(self) -> str | None:
        return self.headline.band if self.headline else None

    @property
    def grading_entry_reference(self) -> str:
        return self.headline.entry_reference if self.headline else ""

    @property
    def is_corrected(self) -> bool:
        return self.headline is not None and self.headline.is_corrected


class Band(models.TextChoices):
    GREEN = "green"
    ORANGE = "orange"
    RED = "red"


class Headline(BaseModel):
    """Written by `grading` under the run's lock. A run that has no grade has none.

    It is a row of its own so that grading leaves the run's row and indexes alone.
    """

    run = models.OneToOneField(
        Run,
        models.CASCADE,
        primary_key=True,
        related_name="stored_headline",
        related_query_name="headline",
    )
    value = models.PositiveSmallIntegerField()
    band = models.CharField(max_length=6, choices=Band)
    entry_reference = models.CharField(max_length=REFERENCE_LENGTH, blank=True)
    is_corrected = models.BooleanField(default=False)

    # The run's own, repeated so that lists and charts can read grades in order from one index.
    brain = models.ForeignKey(Brain, models.PROTECT, related_name="+", db_index=False)
    workflow = models.ForeignKey(Workflow, models.PROTECT, related_name="headlines", db_index=False)
    version = models.CharField(max_length=CODE_CHARACTERS, blank=True)
    run_created_at = models.DateTimeField()

    class Meta:
        indexes = [
            models.Index(
                fields=["brain", "band", "run_created_at", "run"], name="headlines_by_band"
            ),
            models.Index(
                fields=["workflow", "run_created_at", "run", "value"], name="headlines_of_workflow"
            ),
            models.Index(
                fields=["workflow", "run_created_at"],
                condition=models.Q(is_corrected=True),
                name="headlines_corrected",
            ),
        ]

    @staticmethod
    def repeated_from(run: Run) -> dict[str, Any]:
        return {
            "brain_id": run.brain_id,
            "workflow_id": run.workflow_id,
            "version": run.version,
            "run_created_at": run.created_at,
        }


# For `values()` of runs, under the names of the properties that a `Run` has for them.
HEADLINE_VALUES: dict[str, Any] = {
    "grading": models.F("headline__value"),
    "band": models.F("headline__band"),
    "grading_entry_reference": Coalesce("headline__entry_reference", models.Value("")),
    "is_corrected": Coalesce("headline__is_corrected", False),
}
