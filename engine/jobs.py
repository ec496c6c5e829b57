"""Routing new tasks, calling back, and finalising traces."""

from core.jobs import DUE_AT_ONCE, Job
from engine.runs import callbacks
from engine.tasks import route_task
from engine.traces import finalising
from inbox.models import Task
from inbox.operations.tasks import ROUTE_JOB


def _unrouted() -> list[str]:
    tasks = Task.objects.filter(unrouted_since__isnull=False).order_by("unrouted_since")
    return [str(task_id) for task_id in tasks.values_list("id", flat=True)[:DUE_AT_ONCE]]


JOBS = (Job(ROUTE_JOB, _unrouted, route_task), *callbacks.JOBS, *finalising.JOBS)
