"""How the whole instance is doing, across every organisation. Counts and ages, never content."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Max, Min
from django.utils import timezone

from feed.models import DECISION_KINDS, AttentionClass, Item, ItemStatus
from worker.heartbeats import live_workers
from worker.models import Heartbeat
from workflows.models import Execution
from workflows.operations.runs import ready_executions


@dataclass(frozen=True)
class Gauge:
    name: str
    meaning: str
    value: float


def gauges() -> list[Gauge]:
    queue = ready_executions().aggregate(count=Count("*"), oldest=Min("ready_at"))
    asking = Item.objects.filter(status=ItemStatus.OPEN, kind__in=DECISION_KINDS).exclude(
        attention_class=AttentionClass.REPAIR
    )
    decisions = asking.aggregate(count=Count("*"), oldest=Min("created_at"))
    last_beat = Heartbeat.objects.aggregate(at=Max("beat_at"))["at"]
    return [
        Gauge("queue_depth", "Runs that are ready and wait for a worker.", queue["count"]),
        Gauge("oldest_queued_run_seconds", "The longest of their waits.", _age(queue["oldest"])),
        Gauge(
            "runs_waiting_their_turn",
            "Runs held back by max-runs-per-hour.",
            Execution.objects.filter(ready_at__gt=timezone.now()).count(),
        ),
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
