"""A worker on a thread, to run alone or beside the web server."""

import asyncio
import logging
import threading
from concurrent.futures import Future, wait

from django.utils.module_loading import import_string

logger = logging.getLogger(__name__)

RESTART_SECONDS = 2


class Worker:
    def __init__(self) -> None:
        self._stopping: Future[None] = Future()
        self._thread = threading.Thread(target=self._work, name="worker", daemon=True)

    def start(self) -> None:
        """Returns at once: the queue and the jobs are loaded on the worker's own thread."""
        self._thread.start()

    def stop(self) -> None:
        """Take no more work, finish what is nearly done, and hand the rest to another worker."""
        if self._thread.is_alive():
            self._stopping.set_result(None)
            self._thread.join()

    def _work(self) -> None:
        while not self._stopping.done():
            try:
                service = import_string("worker.service.Service")()
                asyncio.run(service.serve(self._stopping))
            except Exception:
                logger.exception("The worker failed")
                wait([self._stopping], timeout=RESTART_SECONDS)
