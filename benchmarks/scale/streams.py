"""What a thousand waiting connections cost everybody else, while the feed keeps changing."""

import contextlib
import itertools
import resource
import secrets
import selectors
import socket
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

from benchmarks.scale.sites import Site
from benchmarks.timing import HOST, Client, Figures, Refused, bearer, load

STREAMS = 500
LONG_POLLS = 500
CHANGES_PER_SECOND = 10
# With and without the crowd, in turn, so that a slow minute on the machine slows both alike.
ROUNDS = 5
SECONDS_EACH = 4


def open_streams(site: Site) -> Iterator[Figures]:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 10_000), most_files))
    key, sessions = bearer(site.names["key"]), site.names["sessions"].split()
    with site.serving() as port:
        client = Client(port)

        def ask() -> str:
            request = {"key": secrets.token_hex(8), "title": "Refund", "timeoutSeconds": 900}
            return f"/waitpoints/{client.post('/waitpoints', request, key)['id']}"

        waitpoints = [ask() for _ in range(LONG_POLLS)]
        alone, crowded = [], []
        with _changing_feed(port, key):
            _list_rate(port, key)  # warm-up
            for _ in range(ROUNDS):
                alone.append(_list_rate(port, key))
                with _crowd(port, key, waitpoints, sessions):
                    crowded.append(_list_rate(port, key))
        for path in waitpoints:
            client.send("DELETE", path, None, key)
    rates = {"alone_per_s": round(fmean(alone)), "crowded_per_s": round(fmean(crowded))}
    yield site.label | {"measure": "streams"} | rates


def _list_rate(port: int, key: dict[str, str]) -> float:
    time.sleep(1)  # for the crowd to finish arriving or leaving
    path = "/runs?status=Failed&limit=50"
    timed = load(port, lambda c, _: c.get(path, key), clients=8, count=10**6, seconds=SECONDS_EACH)
    return float(timed.figures()["per_s"])


@contextlib.contextmanager
def _changing_feed(port: int, key: dict[str, str]) -> Iterator[None]:
    stop = threading.Event()

    def send_messages() -> None:
        client, began = Client(port), time.monotonic()
        for sent in itertools.count():
            if stop.wait(began + sent / CHANGES_PER_SECOND - time.monotonic()):
                return
            client.post("/messages", {"title": "Stock is low"}, key)

    with ThreadPoolExecutor(1) as thread:
        sending = thread.submit(send_messages)
        try:
            yield
        finally:
            stop.set()
            sending.result()


@contextlib.contextmanager
def _crowd(
    port: int, key: dict[str, str], waitpoints: list[str], sessions: list[str]
) -> Iterator[None]:
    with contextlib.ExitStack() as waiting:
        polls = [waiting.enter_context(_opened(port, f"{p}?wait=120", key)) for p in waitpoints]
        streams = []
        for session in itertools.islice(itertools.cycle(sessions), STREAMS):
            cookie = {"Cookie": f"sessionid={session}"}
            streams.append(waiting.enter_context(_opened(port, "/console/feed/events/", cookie)))
            if not (head := streams[-1].recv(200)).startswith(b"HTTP/1.1 200"):
                raise Refused(f"expected a stream, got {head!r}")
        yield
        if answered := _answered(polls):
            raise Refused(f"expected every long poll to wait, but {answered} ended")
        if min(each.recv(1 << 20).count(b"event: changed") for each in streams) < SECONDS_EACH:
            raise Refused("expected every stream to hear of changes each second")


@contextlib.contextmanager
def _opened(port: int, path: str, headers: dict[str, str]) -> Iterator[socket.socket]:
    lines = [f"GET {path} HTTP/1.1", f"Host: {HOST}", *map(": ".join, headers.items()), "", ""]
    with socket.create_connection((HOST, port), timeout=30) as connection:
        connection.sendall("\r\n".join(lines).encode())
        yield connection


def _answered(connections: list[socket.socket]) -> int:
    with selectors.DefaultSelector() as selector:
        for each in connections:
            selector.register(each, selectors.EVENT_READ)
        return len(selector.select(0))
