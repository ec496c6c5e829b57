"""Each workflow's daily totals, kept in the transaction that adds or grades a run.

A day is split over a few lanes, so that writers seldom wait for each other's commit. A tally names
the zone it was counted in: after a change of zone, readers use the runs until it is recounted.
"""

import threading
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime
from typing import NamedTuple
from uuid import UUID

from django.db import connection
from django.db.models import Count, F, QuerySet, Sum
from django.db.models.functions import Coalesce, TruncDate

from accounts.models import Brain
from core.transactions import atomically
from grading.models import DailyTally
from workflows.models import Run, Workflow

_LANES = 8
# The ORM's upsert can overwrite a column but not add to it.
_ADD = """
    INSERT INTO grading_dailytally (workflow_id, day, zone, lane, runs, graded, total)
    VALUES (%s, %s, %s, %s, %s, %s, %s)
    ON CONFLICT (workflow_id, day, zone, lane) DO UPDATE SET
        runs = grading_dailytally.runs + excluded.runs,
        graded = grading_dailytally.graded + excluded.graded,
        total = grading_dailytally.total + excluded.total
"""


class DayTotals(NamedTuple):
    day: date
    runs: int
    graded: int
    total: int


class AsCounted(NamedTuple):
    """What the tallies know of a run. Take it before a change, to remove the run as it was."""

    workflow_id: UUID
    created_at: datetime
    grading: int | None


def as_counted(run: Run) -> AsCounted:
    return AsCounted(run.workflow_id, run.created_at, run.grading)


def retally(
    brain: Brain, *, added: Iterable[AsCounted] = (), removed: Iterable[AsCounted] = ()
) -> None:
    """Count these runs in or out. A changed run is removed as it was and added as it is."""
    changes: defaultdict[tuple[UUID, date], list[int]] = defaultdict(lambda: [0, 0, 0])
    for sign, runs in ((1, added), (-1, removed)):
        for run in runs:
            change = changes[run.workflow_id, run.created_at.astimezone(brain.zone).date()]
            change[0] += sign
            if run.grading is not None:
                change[1] += sign
                change[2] += sign * run.grading
    lane = threading.get_native_id() % _LANES
    for (workflow_id, day), change in sorted(changes.items()):
        if any(change):
            values: list[str | int] = [workflow_id.hex, str(day), brain.timezone, lane, *change]
            with connection.cursor() as cursor:
                cursor.execute(_ADD, values)


def totals_from_runs(runs: QuerySet[Run], brain: Brain) -> list[DayTotals]:
    """The plain query that the tallies stand in for."""
    days = runs.annotate(day=TruncDate("created_at", tzinfo=brain.zone)).values_list("day")
    sums = days.annotate(Count("id"), Count("headline"), total=Coalesce(Sum("headline__value"), 0))
    return [DayTotals(*row) for row in sums.order_by("day")]


@atomically
def recount(workflow_id: UUID) -> None:
    if connection.vendor == "postgresql":
        # A writer has either committed by now, or adds its change to the new count afterwards.
        with connection.cursor() as cursor:
            cursor.execute("LOCK TABLE grading_dailytally IN EXCLUSIVE MODE")
    workflow = Workflow.objects.select_related("brain").get(id=workflow_id)
    DailyTally.objects.filter(workflow=workflow).delete()
    DailyTally.objects.bulk_create(
        DailyTally(workflow=workflow, zone=workflow.brain.timezone, lane=0, **totals._asdict())
        for totals in totals_from_runs(workflow.runs.all(), workflow.brain)
    )


def recount_after_zone_changes() -> None:
    stale = DailyTally.objects.exclude(zone=F("workflow__brain__timezone"))
    for workflow_id in stale.values_list("workflow", flat=True).distinct():
        recount(workflow_id)
