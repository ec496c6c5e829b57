"""This worker's heartbeat, and what it can conclude from the others'."""

import logging
import threading
import time

from django.conf import settings
from django.db import Error, connection

from worker import heartbeats

logger = logging.getLogger(__name__)

BEATS_PER_TIMEOUT = 5


class Monitor:
    """Beats on a thread of its own, so that a busy worker is not taken for a dead one."""

    def __init__(self, worker: str) -> None:
        self.interval: float = settings.WORKER_TIMEOUT_SECONDS / BEATS_PER_TIMEOUT
        self.is_senior = False
        self._worker = worker
        self._patience: float = settings.WORKER_TIMEOUT_SECONDS / 2
        self._beat_at = self._trusted_from = time.monotonic()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._keep_beating, name="heartbeat", daemon=True)

    def start(self) -> None:
        self._beat()
        self._trusted_from = self._beat_at
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()
        heartbeats.sign_off(self._worker)

    @property
    def can_judge_others(self) -> bool:
        """After the database was away every heartbeat is stale, so the others get time to beat."""
        return self._trusted_from <= time.monotonic() < self._beat_at + self._patience

    def _keep_beating(self) -> None:
        while not self._stopping.wait(self.interval):
            try:
                self._beat()
            except Error as error:
                logger.warning("The heartbeat could not be stored: %s", error)
                connection.close()
        connection.close()

    def _beat(self) -> None:
        heartbeats.beat(self._worker)
        now = time.monotonic()
        if now > self._beat_at + self._patience:
            self._trusted_from = now + self._patience
        self._beat_at = now
        self.is_senior = heartbeats.live_workers()[:1] == [self._worker]
