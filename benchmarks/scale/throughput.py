"""Signals settled a second, and what a thousand waiting connections cost everybody else."""

import contextlib
import resource
import secrets
import selectors
import socket
import time
from collections.abc import Iterator
from statistics import median

from benchmarks.model import instant_model
from benchmarks.scale.sites import Site
from benchmarks.timing import HOST, Client, Figures, Refused, bearer, load, wait_until

SIGNALS = 300
STREAMS = 500
LONG_POLLS = 500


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
            rate = SIGNALS / _settle(site, port, SIGNALS)
            yield {"measure": "tasks", "workers": count, "per_s": round(rate, 1)}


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


def open_streams(site: Site) -> Iterator[Figures]:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 10_000), most_files))
    key = bearer(site.names["key"])
    with site.serving() as port:
        client = Client(port)

        def rate(seconds: float) -> float:
            path = "/runs?status=Failed&limit=50"
            timed = load(
                port, lambda c, _: c.get(path, key), clients=8, count=10**6, seconds=seconds
            )
            return float(timed.figures()["per_s"])

        def ask() -> str:
            request = {"key": secrets.token_hex(8), "title": "Refund", "timeoutSeconds": 600}
            return f"/waitpoints/{client.post('/waitpoints', request, key)['id']}"

        waitpoints = [ask() for _ in range(LONG_POLLS)]
        alone = [rate(2) for _ in range(3)]
        with contextlib.ExitStack() as waiting:
            polls = [waiting.enter_context(_opened(port, f"{p}?wait=120", key)) for p in waitpoints]
            cookie = {"Cookie": f"sessionid={site.names['session']}"}
            for _ in range(STREAMS):
                _expect_answer(
                    waiting.enter_context(_opened(port, "/console/feed/events/", cookie))
                )
            time.sleep(1)
            # Long enough for every stream to wake once and read its count.
            crowded = [rate(3) for _ in range(9)]
            answered = _answered(polls)
        alone += [rate(2) for _ in range(3)]
        for path in waitpoints:
            client.send("DELETE", path, None, key)
    if answered:
        raise Refused(f"expected every long poll to wait, but {answered} ended")
    yield {
        "measure": "streams",
        "alone_per_s": round(median(alone)),
        "crowded_per_s": round(sum(crowded) / len(crowded)),
        "worst_3_s_per_s": round(min(crowded)),
    }


@contextlib.contextmanager
def _opened(port: int, path: str, headers: dict[str, str]) -> Iterator[socket.socket]:
    lines = [f"GET {path} HTTP/1.1", f"Host: {HOST}", *map(": ".join, headers.items()), "", ""]
    with socket.create_connection((HOST, port), timeout=30) as connection:
        connection.sendall("\r\n".join(lines).encode())
        yield connection


def _expect_answer(connection: socket.socket) -> None:
    if not (head := connection.recv(200)).startswith(b"HTTP/1.1 200"):
        raise Refused(f"expected a stream, got {head!r}")


def _answered(connections: list[socket.socket]) -> int:
    with selectors.DefaultSelector() as selector:
        for each in connections:
            selector.register(each, selectors.EVENT_READ)
        return len(selector.select(0))
