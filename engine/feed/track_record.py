"""How earlier requests to call a tool went, for whoever must decide the next one."""

from statistics import fmean

from django.db.models import Q

from accounts.actor import Actor
from accounts.models import Brain
from approvals.models import Waitpoint, WaitpointStatus
from inbox.queries import RECORD_LENGTH, TrackRecord
from workflows.models import Run


def track_record_of_tool(*, actor: Actor, brain: Brain, tool: str) -> TrackRecord:
    """The latest decisions by people. Grades are those of the runs whose call was approved."""
    decided = Waitpoint.objects.visible_to(actor.within(brain)).filter(
        tool=tool,
        decided_at__isnull=False,
        status__in=[WaitpointStatus.APPROVED, WaitpointStatus.REJECTED],
        repeat_of=None,
    )
    rows = decided.annotate(was_edited=~Q(edited_json="")).order_by("-decided_at")
    latest = list(rows.values("status", "was_edited", "run_id", "trace_id")[:RECORD_LENGTH])
    approved = [row for row in latest if row["status"] == WaitpointStatus.APPROVED]

    graded = Run.objects.filter(grading__isnull=False).values_list("id", "grading")
    ours = graded.filter(id__in={row["run_id"] for row in approved})
    traced = graded.filter(brain=brain, trace_id__in={row["trace_id"] for row in approved})
    grades = [grade for _, grade in ours.union(traced) if grade is not None]
    return TrackRecord(
        approved=len(approved),
        edited=sum(row["was_edited"] for row in approved),
        rejected=len(latest) - len(approved),
        graded=len(grades),
        average=fmean(grades) if grades else None,
    )
