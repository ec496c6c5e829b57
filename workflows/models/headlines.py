"""The grade that counts for a run."""

from typing import Any

from django.db import models
from django.db.models.functions import Coalesce

from accounts.models import BaseModel, Brain
from core.limits import CODE_CHARACTERS
from core.references import REFERENCE_LENGTH
from workflows.models.runs import Run, Workflow

# For `values()` of runs, under the names of the properties that a `Run` has for them.
HEADLINE_VALUES: dict[str, Any] = {
    "grading": models.F("headline__value"),
    "band": models.F("headline__band"),
    "grading_entry_reference": Coalesce("headline__entry_reference", models.Value("")),
    "is_corrected": Coalesce("headline__is_corrected", False),
}


class Band(models.TextChoices):
    GREEN = "green"
    ORANGE = "orange"
    RED = "red"


class Headline(BaseModel):
    """Written by `grading` under the run's lock. A run that has no grade has none.

    It is a row of its own so that grading leaves the run's row and indexes alone.
    """

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="headline")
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
