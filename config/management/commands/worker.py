import signal
import threading
from typing import Any

from django.db import connection

from config.interpreter import tune_interpreter
from config.management.base import ServerCommand
from core.threads import start_database_threads
from worker.thread import Worker


class Command(ServerCommand):
    help = "Run a worker alone."

    def handle(self, *args: Any, **options: Any) -> None:
        connection.close()
        tune_interpreter()
        start_database_threads()
        told_to_stop = threading.Event()
        for each in (signal.SIGINT, signal.SIGTERM):
            signal.signal(each, lambda *_: told_to_stop.set())
        worker = Worker()
        worker.start()
        told_to_stop.wait()
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl-C does not wait
        worker.stop()
