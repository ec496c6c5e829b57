"""How far the judge can be trusted: the spread of its grades, and its distance from people's."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from statistics import fmean

from django.db.models import OuterRef, QuerySet, Subquery

from grading.models import Grade, GradeSource
from grading.scale import HIGHEST, band_of
from workflows.models import Headline, Workflow

BUCKET_WIDTH = 10
# The shape of the spread has long stopped changing by then, and it bounds the cost.
LATEST_GRADES = 10_000


@dataclass(frozen=True)
class Bucket:
    """Both ends are included."""

    low: int
    high: int
    count: int


@dataclass(frozen=True)
class Agreement:
    """Over the runs that both graded. `bias` is positive when the judge is the more generous."""

    count: int
    mean_distance: float
    bias: float
    same_band: int


def grade_spread(workflow: Workflow, since: datetime | None = None) -> list[Bucket]:
    """The latest grades that count, in ten buckets. The last one also holds 100."""
    latest = _headlines_of(workflow, since).order_by("-run_created_at")
    counts = Counter(latest.values_list("value", flat=True)[:LATEST_GRADES])
    buckets = []
    for low in range(0, HIGHEST, BUCKET_WIDTH):
        high = HIGHEST if low + BUCKET_WIDTH == HIGHEST else low + BUCKET_WIDTH - 1
        buckets.append(Bucket(low, high, sum(counts[g] for g in range(low, high + 1))))
    return buckets


def judge_agreement(workflow: Workflow, since: datetime | None = None) -> Agreement | None:
    """None until a person has corrected a run that the judge also graded."""
    judged = Grade.objects.filter(run=OuterRef("run"), source=GradeSource.JUDGE)
    corrected = (
        _headlines_of(workflow, since)
        .filter(is_corrected=True)
        .annotate(judged=Subquery(judged.order_by("-created_at", "-id").values("value")[:1]))
    )
    pairs = [
        (judge, person)
        for judge, person in corrected.values_list("judged", "value")
        if judge is not None
    ]
    if not pairs:
        return None
    return Agreement(
        count=len(pairs),
        mean_distance=fmean(abs(judge - person) for judge, person in pairs),
        bias=fmean(judge - person for judge, person in pairs),
        same_band=sum(band_of(judge) == band_of(person) for judge, person in pairs),
    )


def _headlines_of(workflow: Workflow, since: datetime | None) -> QuerySet[Headline]:
    headlines = workflow.headlines.all()
    return headlines.filter(run_created_at__gte=since) if since else headlines
