"""Finding a lasting drop in a workflow's grades.

The test keeps no state between looks. It is replayed over the grades as they now stand, in the
order of their runs, so regrades, corrections and grades given out of order need no special care.
"""

from dataclasses import dataclass
from datetime import datetime
from statistics import fmean
from typing import NamedTuple
from uuid import UUID

from grading.cusum import DropTest
from workflows.models import Run, Workflow, WorkflowChange

REPLAYED_GRADES = 2_000
RECENT_GRADES = 40
# A drop is noticed some way in, so a change this many grades before its estimated start is suspect.
SUSPECT_WITHIN_GRADES = 40


class Graded(NamedTuple):
    run_id: UUID
    at: datetime
    grade: int


@dataclass(frozen=True)
class Drop:
    run_id: UUID  # the run at which the evidence became enough
    at: datetime
    before: float
    after: float
    count_before: int
    count_after: int
    suspect_from: datetime


def find_drop(workflow: Workflow, *, after: Run | None) -> Drop | None:
    """The latest drop among the runs after this one, unless the grades have since recovered."""
    grades = _latest_grades(workflow, after)
    # With older grades out of view, the first half only sets the level. It has been looked at.
    first_judged = REPLAYED_GRADES // 2 if len(grades) == REPLAYED_GRADES else 0
    test, drop = DropTest(), None
    for position, graded in enumerate(grades):
        if position <= first_judged:
            test.forget_evidence()
        if level := test.observe(graded.grade):
            start = position + 1 - level.low_count
            found = Drop(
                run_id=graded.run_id,
                at=graded.at,
                before=level.mean_before,
                after=level.mean_since,
                count_before=level.count - level.low_count,
                count_after=level.low_count,
                suspect_from=grades[max(start - SUSPECT_WITHIN_GRADES, 0)].at,
            )
            recent = fmean(each.grade for each in grades[start:][-RECENT_GRADES:])
            if recent < (found.before + found.after) / 2:
                drop = found
            test = DropTest()
    return drop


def suspect_of(workflow: Workflow, drop: Drop) -> WorkflowChange | None:
    """The last change made around the time that the drop began."""
    changes = workflow.changes.filter(at__gt=drop.suspect_from, at__lte=drop.at)
    return changes.select_related("release").order_by("-at", "-id").first()


def _latest_grades(workflow: Workflow, after: Run | None) -> list[Graded]:
    headlines = workflow.headlines.order_by("-run_created_at", "-run_id")
    if after:
        headlines = headlines.filter(run_created_at__gte=after.created_at).exclude(
            run_created_at=after.created_at, run__lte=after.id
        )
    newest_first = headlines.values_list("run", "run_created_at", "value")
    return [Graded._make(row) for row in newest_first[:REPLAYED_GRADES]][::-1]
