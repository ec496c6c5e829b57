"""Takes work back from whoever can no longer finish it.

It starts from who holds work, not from who stopped beating, so it also frees what was claimed by
a worker already given up for dead, or by one that a restored backup has never heard of.
"""

import logging
from collections.abc import Container

from worker.executor import worker_of
from worker.heartbeats import forget_dead_workers, live_workers
from worker.queue import Queue
from workflows.models import Execution
from workflows.operations.runs import release_runs_of

logger = logging.getLogger(__name__)


def release_abandoned_runs(worker: str, current_executions: Container[str]) -> None:
    """Free the runs that this worker's jobs still held when they failed or were interrupted."""
    for holder in _holders():
        if worker_of(holder) == worker and holder not in current_executions:
            release_runs_of(holder)


def recover_from_dead_workers(survivor: str, queue: Queue) -> None:
    # Holders are read first: a worker beats before it claims, so a live one is never missed.
    holders, busy = _holders(), queue.busy_workers
    alive = {survivor, *live_workers()}
    for holder in holders:
        if worker_of(holder) not in alive:
            release_runs_of(holder, died=True)
    for worker in busy - alive:
        logger.warning("Taking over from a worker that stopped beating", extra={"worker": worker})
        queue.recover_jobs_of(worker)
    forget_dead_workers()


def _holders() -> set[str]:
    held = Execution.objects.filter(worker__isnull=False).values_list("worker", flat=True)
    return {holder for holder in held if holder}
