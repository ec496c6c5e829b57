"""Routing new tasks, calling back, and finalising traces."""

from django.db.models import QuerySet

from core.jobs import Job, id_in
from engine.runs import callbacks
from engine.tasks import route_tasks
from engine.traces import finalising
from inbox.models import Task
from inbox.operations.tasks import ROUTE_JOB


def _unrouted() -> QuerySet[Task]:
    return Task.objects.filter(unrouted_since__isnull=False).order_by("unrouted_since")


def _route(*keys: str) -> None:
    route_tasks([id_in(key) for key in keys])


JOBS = (
    Job(ROUTE_JOB, _unrouted, _route, "unrouted_tasks", since="unrouted_since", rows_in_piece=10),
    *callbacks.JOBS,
    *finalising.JOBS,
)
