"""Removing old transcripts, for an instance that asks for it. Runs, grades and events stay."""

import time
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.events import record_event
from accounts.models import Brain
from core.jobs import Sweep
from core.transactions import atomically
from traces.models import SpanBatch
from workflows.models import FINISHED_STATUSES, Run, Step

_RUNS_AT_ONCE = 200
_MOST_SECONDS = 20  # a large backlog goes over several sweeps


def remove_old_transcripts() -> None:
    if settings.TRANSCRIPT_DAYS <= 0:
        return
    cutoff = timezone.now() - timedelta(days=settings.TRANSCRIPT_DAYS)
    stop_at = time.monotonic() + _MOST_SECONDS
    for brain in Brain.objects.order_by("?"):
        remaining = overdue = _overdue(brain, cutoff)
        while runs := list(remaining.values_list("id", "created_at")[:_RUNS_AT_ONCE]):
            _remove_transcripts(brain, [run_id for run_id, _ in runs])
            if time.monotonic() > stop_at:
                return
            remaining = overdue.filter(created_at__gte=runs[-1][1])


def _overdue(brain: Brain, cutoff: datetime) -> QuerySet[Run]:
    has_transcript = (
        Q(step_count__gt=0)
        | ~Q(input="")
        | ~Q(response="")
        | Exists(SpanBatch.objects.filter(brain=brain, trace_id=OuterRef("trace_id")))
    )
    old = Run.objects.filter(brain=brain, created_at__lt=cutoff, status__in=FINISHED_STATUSES)
    return old.exclude(completed_at__gte=cutoff).filter(has_transcript).order_by("created_at")


@atomically
def _remove_transcripts(brain: Brain, run_ids: list[UUID]) -> None:
    runs = Run.objects.filter(id__in=run_ids)
    note = f"The transcript was removed after {settings.TRANSCRIPT_DAYS} days."
    runs.update(input="", response="", variables={}, frozen={}, step_count=0, notes=[note])
    Step.objects.filter(run_id__in=run_ids).delete()
    SpanBatch.objects.filter(brain=brain, trace_id__in=runs.values("trace_id")).delete()
    record_event(
        actor=Actor.system(brain), subject=brain, verb="removed transcripts", runs=len(run_ids)
    )


SWEEPS = (Sweep("remove old transcripts", 60 * 60, remove_old_transcripts),)
