import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connection


def at_once(calls):
    """Start the calls together, each on its own connection, and give their results in order."""
    start = threading.Barrier(len(calls))

    def race(call):
        start.wait()
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(race, calls))
