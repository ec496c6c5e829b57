"""Reads of grades and their daily trend."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Brain
from core.errors import Invalid
from core.sql import fetch, placeholders
from grading.models import Grade, GradeSource
from grading.tallies import DayTotals, totals_from_runs
from workflows.days import span_of_days
from workflows.models import Run, Workflow

MOST_DAYS = 3660
# The same moment can fall two dates apart in two zones.
_ZONE_SLACK = timedelta(days=2)
_DAILY_SUMS = """
    SELECT CAST(workflow_id AS text), zone, day,
        CAST(SUM(runs) AS bigint), CAST(SUM(graded) AS bigint), CAST(SUM(total) AS bigint)
    FROM grading_dailytally WHERE workflow_id IN ({}) AND day BETWEEN %s AND %s
    GROUP BY workflow_id, day, zone ORDER BY day
"""


@dataclass(frozen=True)
class Point:
    date: date
    average: float
    graded: int
    runs: int


@dataclass(frozen=True)
class Trend:
    """`points` has the days with a grade, oldest first. `runs` counts the other days' too."""

    timezone: str
    first_day: date
    last_day: date
    points: list[Point]
    graded: int
    runs: int
    average: float | None


def daily_grades(workflow: Workflow, *, days: int = 90) -> Trend:
    return daily_grades_of_each(workflow.brain, [workflow], days=days)[workflow.id]


def daily_grades_of_each(
    brain: Brain, workflows: Sequence[Workflow], *, days: int
) -> dict[UUID, Trend]:
    """The last `days` days in the brain's zone, today included, by workflow id."""
    if not 1 <= days <= MOST_DAYS:
        raise Invalid(f"Use a number from 1 to {MOST_DAYS}.", field="days")
    last = timezone.now().astimezone(brain.zone).date()
    first = last - timedelta(days=days - 1)
    totals = _totals(brain, tuple(each.id for each in workflows), first, last)
    return {each.id: _trend(brain, first, last, totals[each.id]) for each in workflows}


def grade_history(run: Run) -> QuerySet[Grade]:
    """Newest first."""
    return run.grades.select_related("entry").defer("entry__body").order_by("-created_at", "-id")


def judge_grade(run: Run) -> Grade | None:
    return grade_history(run).filter(source=GradeSource.JUDGE).first()


def _totals(
    brain: Brain, workflow_ids: tuple[UUID, ...], first: date, last: date
) -> defaultdict[UUID, list[DayTotals]]:
    near = (first - _ZONE_SLACK, last + _ZONE_SLACK)
    sums = _daily_sums(workflow_ids, near) if workflow_ids else []
    totals: defaultdict[UUID, list[DayTotals]] = defaultdict(list)
    counted_in_another_zone = set()
    for workflow_id, zone, day, runs, graded, total in sums:
        if zone != brain.timezone:
            counted_in_another_zone.add(UUID(workflow_id))
        elif first <= day <= last:
            totals[UUID(workflow_id)].append(DayTotals(day, runs, graded, total))
    start, end = span_of_days(first, last, brain.zone)
    for workflow_id in counted_in_another_zone:
        in_range = Run.objects.filter(
            workflow=workflow_id, created_at__gte=start, created_at__lt=end
        )
        totals[workflow_id] = totals_from_runs(in_range, brain)
    return totals


def _daily_sums(workflow_ids: tuple[UUID, ...], days: tuple[date, date]) -> list[tuple[Any, ...]]:
    ids = [each.hex for each in workflow_ids]
    return fetch(_DAILY_SUMS.format(placeholders(ids)), [*ids, *map(str, days)])


def _trend(brain: Brain, first: date, last: date, days: list[DayTotals]) -> Trend:
    graded = sum(each.graded for each in days)
    return Trend(
        timezone=brain.timezone,
        first_day=first,
        last_day=last,
        points=[
            Point(each.day, round(each.total / each.graded, 2), each.graded, each.runs)
            for each in days
            if each.graded
        ],
        graded=graded,
        runs=sum(each.runs for each in days),
        average=sum(each.total for each in days) / graded if graded else None,
    )
