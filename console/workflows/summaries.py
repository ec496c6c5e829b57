"""How each of a brain's workflows has been graded lately."""

from dataclasses import dataclass
from datetime import timedelta
from zoneinfo import ZoneInfo

from django.db.models import QuerySet

from accounts.models import Brain
from grading.queries import Point, Trend, daily_grades_of_each
from grading.scale import HIGHEST
from workflows.days import span_of_days
from workflows.models import Workflow

DAYS = 28
RECENT_DAYS = 7
# A smaller fall, or one between fewer grades, is as likely to be chance.
NOTABLE_POINTS = 5
_LEAST_GRADES = 5
_SPARKLINE_HEIGHT = 28
_SPARKLINE_STEP = 4


@dataclass(frozen=True)
class WorkflowSummary:
    workflow: Workflow
    trend: Trend
    # The average of the last week, and how far it is from that of the three weeks before.
    recent: float | None
    movement: float | None

    @property
    def is_worse(self) -> bool:
        return self.movement is not None and self.movement <= -NOTABLE_POINTS

    @property
    def is_better(self) -> bool:
        return self.movement is not None and self.movement >= NOTABLE_POINTS

    @property
    def since(self) -> str:
        """When the trend's first day began, for a link to exactly its runs."""
        day = self.trend.first_day
        return span_of_days(day, day, ZoneInfo(self.trend.timezone))[0].isoformat()

    @property
    def sparkline(self) -> str:
        """An SVG path that lifts the pen over days without a grade."""
        strokes, previous = [], None
        for point in self.trend.points:
            day = (point.date - self.trend.first_day).days
            height = round(_SPARKLINE_HEIGHT * (1 - point.average / HIGHEST), 1)
            at = f"{day * _SPARKLINE_STEP} {height:g}"
            strokes.append(f"L{at}" if previous == day - 1 else f"M{at}h0")
            previous = day
        return "".join(strokes)


def summaries_of(brain: Brain, workflows: QuerySet[Workflow]) -> list[WorkflowSummary]:
    """Those getting worse first, then the graded, then the busiest."""
    listed = list(workflows)
    trends = daily_grades_of_each(brain, listed, days=DAYS)
    return sorted(
        (_summary(workflow, trends[workflow.id]) for workflow in listed),
        key=lambda each: (
            each.movement if each.is_worse else 0,
            not each.trend.graded,
            -each.trend.runs,
            each.workflow.name,
        ),
    )


def _summary(workflow: Workflow, trend: Trend) -> WorkflowSummary:
    border = trend.last_day - timedelta(days=RECENT_DAYS)
    recent, recent_count = _average([point for point in trend.points if point.date > border])
    earlier, earlier_count = _average([point for point in trend.points if point.date <= border])
    is_comparable = min(recent_count, earlier_count) >= _LEAST_GRADES
    movement = recent - earlier if is_comparable else None
    return WorkflowSummary(workflow, trend, recent if recent_count else None, movement)


def _average(points: list[Point]) -> tuple[float, int]:
    count = sum(point.graded for point in points)
    return sum(point.average * point.graded for point in points) / max(count, 1), count
