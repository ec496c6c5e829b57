"""How the whole instance is doing, across every organisation. Counts and ages, never content."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Max, Min
from django.utils import timezone

from feed.models import DECISION_KINDS, AttentionClass, Item, ItemStatus
from worker.catalogue import JOBS
from worker.heartbeats import live_workers
from worker.models import Heartbeat
from worker.setbacks import set_aside
from workflows.models import Execution, SkippedEvals
from workflows.operations.runs import ready_executions
from workflows.queries.evals import evals_skipped


@dataclass(frozen=True)
class Gauge:
    name: str
    meaning: str
    value: float


@dataclass(frozen=True)
class Backlog:
    count: int
    oldest_seconds: float


def backlogs() -> dict[str, Backlog]:
    """What is due and not yet done, for each job."""
    found = {}
    for job in JOBS:
        due = job.due().aggregate(count=Count("*"), oldest=Min(job.since))
        found[job.backlog] = Backlog(due["count"], round(_age(due["oldest"]), 1))
    return found


def gauges() -> list[Gauge]:
    queue = ready_executions().aggregate(count=Count("*"), oldest=Min("ready_at"))
    asking = Item.objects.filter(status=ItemStatus.OPEN, kind__in=DECISION_KINDS).exclude(
        attention_class=AttentionClass.REPAIR
    )
    decisions = asking.aggregate(count=Count("*"), oldest=Min("created_at"))
    later = Execution.objects.filter(ready_at__gt=timezone.now())
    last_beat = Heartbeat.objects.aggregate(at=Max("beat_at"))["at"]
    return [
        Gauge("queue_depth", "Runs that are ready and wait for a worker.", queue["count"]),
        Gauge("oldest_queued_run_seconds", "The longest of their waits.", _age(queue["oldest"])),
        Gauge(
            "runs_waiting_their_turn",
            "Runs held back by max-runs-per-hour.",
            later.filter(admitted_at=None).count(),
        ),
        Gauge(
            "runs_waiting_to_retry",
            "Runs that wait for a model's provider to recover.",
            later.exclude(admitted_at=None).count(),
        ),
        Gauge(
            "evals_skipped",
            "Automatic evals skipped in the last day, because their backlog was full.",
            evals_skipped(SkippedEvals.objects.all(), within=timedelta(days=1)),
        ),
        Gauge("work_set_aside", "Rows whose background work keeps failing.", set_aside().count()),
        Gauge(
            "runs_in_progress",
            "Runs that a worker holds.",
            Execution.objects.filter(worker__isnull=False).count(),
        ),
        Gauge("waiting_decisions", "Decisions that wait for a person.", decisions["count"]),
        Gauge(
            "oldest_waiting_decision_seconds",
            "The longest that a decision has waited.",
            _age(decisions["oldest"]),
        ),
        Gauge("workers_alive", "Workers with a recent heartbeat.", len(live_workers())),
        Gauge(
            "worker_heartbeat_age_seconds",
            "Since any worker's last heartbeat. Infinite if there is none.",
            _age(last_beat) if last_beat else float("inf"),
        ),
    ]


def _age(moment: datetime | None) -> float:
    return max(0.0, (timezone.now() - moment).total_seconds()) if moment else 0.0
