"""Signals settled a second."""

import contextlib
from collections.abc import Iterator
from statistics import median

from benchmarks.model import instant_model
from benchmarks.scale.sites import Site
from benchmarks.timing import Client, Figures, Refused, bearer, load, wait_until

SIGNALS = 200
ROUNDS = 3


def settled_tasks(site: Site) -> Iterator[Figures]:
    """Each signal is an entry, whose task runs a workflow that makes one model call."""
    site.seed()
    with (
        instant_model() as model,
        site.serving("--no-worker") as port,
        contextlib.ExitStack() as workers,
    ):
        for count in (1, 2):
            worker = site.instance.start("worker", **model.variables)
            workers.callback(worker.stop)
            worker.wait_idle(20)
            _settle(site, port, 40)  # loads the model libraries
            worker.wait_idle(20)
            rate = median(SIGNALS / _settle(site, port, SIGNALS) for _ in range(ROUNDS))
            yield site.label | {"measure": "tasks", "workers": count, "per_s": round(rate, 1)}


def _settle(site: Site, port: int, signals: int) -> float:
    key, watcher = bearer(site.names["key"]), Client(port)
    entry = {"title": "A parcel is late", "body": "It is a week late.", "routingType": "SIGNAL"}

    def any_task(status: str) -> bool:
        return bool(watcher.get(f"/inbox/tasks?status={status}&limit=1", key))

    sent = load(
        port, lambda c, _: c.post("/inbox", entry, key), clients=8, count=signals, seconds=60
    )
    ended = wait_until(lambda: not any(map(any_task, ("PENDING", "RUNNING"))), seconds=180)
    tasks = watcher.get(f"/inbox/tasks?limit={signals}", key)
    if [task["status"] for task in tasks] != ["COMPLETED"] * signals:
        raise Refused("expected every signal's task to complete")
    return ended - sent.began
