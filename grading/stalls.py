"""Noticing that a workflow's runs are no longer being graded."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from workflows.models import RunStatus, Workflow
from workflows.queries.evals import automatic_evals_of, evals_skipped
from workflows.queries.hourly_limits import HOUR

# A judge takes a while, so the newest runs are not held against it.
GRACE = timedelta(minutes=5)
SKIPPED_WITHIN = timedelta(days=7)
RUNS_LOOKED_AT = 100
MOST_RUNS_LOOKED_AT = 5_000
FEWEST_EXPECTED = 20
STALLED_BELOW = 0.25
RESUMED_FROM = 0.5


@dataclass(frozen=True)
class Coverage:
    runs: int
    graded: int
    expected: float

    @property
    def is_stalled(self) -> bool:
        return self.expected >= FEWEST_EXPECTED and self.graded < self.expected * STALLED_BELOW

    @property
    def has_resumed(self) -> bool:
        """Well clear of stalled, so that a judge on the edge is not reported again and again."""
        return self.graded >= self.expected * RESUMED_FROM


def coverage_of(workflow: Workflow, *, share: float, judged_from: datetime | None) -> Coverage:
    """How many of the latest runs have a grade, where about `share` of them should.

    A grade is expected from `judged_from`, or from the first graded run if that was earlier.
    """
    judged = workflow.headlines.filter(is_corrected=False).order_by("run_created_at")
    starts = [*judged.values_list("run_created_at", flat=True)[:1], judged_from]
    start = min(filter(None, starts), default=None)
    if start is None:
        return Coverage(0, 0, 0)
    kept = _share_not_skipped(workflow)
    share *= kept
    runs = workflow.runs.filter(
        status=RunStatus.COMPLETED,
        created_at__gte=start,
        completed_at__lt=timezone.now() - (GRACE if kept == 1 else GRACE + HOUR),
    )
    size = min(math.ceil(RUNS_LOOKED_AT / share), MOST_RUNS_LOOKED_AT)
    latest = runs.order_by("-created_at", "-id")
    grades = list(latest.values_list("headline__value", flat=True)[:size])
    return Coverage(len(grades), sum(grade is not None for grade in grades), len(grades) * share)


def _share_not_skipped(workflow: Workflow) -> float:
    """A judge at its hourly limit grades a sample, up to an hour late, and has not stalled."""
    codes = [spec.code for spec in automatic_evals_of(workflow)]
    shares = []
    for judge in Workflow.objects.filter(brain=workflow.brain_id, code__in=codes):
        skipped = evals_skipped(judge.skipped.all(), within=SKIPPED_WITHIN)
        since = timezone.now() - SKIPPED_WITHIN - HOUR
        started = judge.runs.filter(created_at__gt=since).count() if skipped else 0
        shares.append(started / (started + skipped) if started else 1.0)
    return max(shares, default=1.0)
