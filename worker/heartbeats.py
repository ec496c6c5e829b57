"""Which workers are alive."""

from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.db.models.functions import Now

from core.transactions import atomically
from worker.models import Heartbeat


@atomically  # on SQLite this queues it with the process's other writers, who could starve it
def beat(worker: str) -> None:
    if not Heartbeat.objects.filter(worker=worker).update(beat_at=Now()):
        Heartbeat.objects.create(worker=worker, started_at=Now(), beat_at=Now())


def sign_off(worker: str) -> None:
    Heartbeat.objects.filter(worker=worker).delete()


def forget_dead_workers() -> None:
    dead = Heartbeat.objects.exclude(worker__in=_alive())
    if dead.exists():  # deleting nothing would still take SQLite's write lock
        dead.delete()


def live_workers() -> list[str]:
    """Their names, longest serving first."""
    return list(_alive().order_by("started_at", "worker").values_list("worker", flat=True))


def worker_is_alive() -> bool:
    return _alive().exists()


def _alive() -> QuerySet[Heartbeat]:
    timeout = timedelta(seconds=settings.WORKER_TIMEOUT_SECONDS)
    return Heartbeat.objects.filter(beat_at__gt=Now() - timeout)
