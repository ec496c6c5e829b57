"""How earlier requests to run the same tool or workflow went, for whoever decides the next."""

from dataclasses import dataclass
from statistics import fmean

from django.db.models.functions import Coalesce

from approvals.models import ApprovalRequest, RequestStatus
from workflows.models import Run

RECORD_LENGTH = 200


@dataclass(frozen=True)
class TrackRecord:
    approved: int
    # These count as approved too.
    edited: int
    rejected: int
    graded: int
    average: float | None


def track_record_of(request: ApprovalRequest) -> TrackRecord:
    """The latest decisions. Grades are those of the runs in which the approved work was done."""
    decided = ApprovalRequest.objects.filter(
        brain=request.brain_id,
        type=request.type,
        tool=request.tool,
        decided_at__isnull=False,
        status__in=[RequestStatus.APPROVED, RequestStatus.REJECTED],
        repeat_of=None,
    )
    rows = decided.values("status", "edited", "trace_id", done_in=Coalesce("task__run", "run"))
    latest = list(rows.order_by("-decided_at")[:RECORD_LENGTH])
    approved = [row for row in latest if row["status"] == RequestStatus.APPROVED]
    graded = Run.objects.filter(headline__isnull=False).values_list("id", "headline__value")
    ours = graded.filter(id__in={row["done_in"] for row in approved})
    traced = graded.filter(brain=request.brain_id, trace_id__in={r["trace_id"] for r in approved})
    grades = [grade for _, grade in ours.union(traced) if grade is not None]
    return TrackRecord(
        approved=len(approved),
        edited=sum(row["edited"] for row in approved),
        rejected=len(latest) - len(approved),
        graded=len(grades),
        average=fmean(grades) if grades else None,
    )
