"""Where a workflow stands against its `max-runs-per-hour`."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from workflows.models import Execution, Lane, Workflow

HOUR = timedelta(hours=1)


def admitted_lately(workflow: Workflow) -> QuerySet[Execution]:
    return Execution.objects.filter(workflow=workflow, admitted_at__gt=timezone.now() - HOUR)


def awaiting_admission(workflow: Workflow, lane: Lane) -> QuerySet[Execution]:
    """Its runs that have not begun, whether they wait for a worker or for their turn."""
    queued = Execution.objects.filter(lane=lane, ready_at__isnull=False)
    return queued.filter(workflow=workflow, admitted_at=None)
