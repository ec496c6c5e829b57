"""What one key that sends as fast as it can leaves of another's rate, on default settings.

python -m benchmarks.flooding, with DATABASE_URL set for an empty PostgreSQL database.
"""

import contextlib
import multiprocessing
import os
import socket
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.instance import Instance
from benchmarks.timing import HOST, Client, bearer, load, wait_until

ROUNDS, SECONDS = 3, 1.5
CALLS: dict[str, Callable[[dict[str, str], Client, int], object]] = {
    "reads": lambda key, client, _: client.send("GET", "/runs?limit=20", None, key),
    "writes": lambda key, client, _: client.post("/runs", {"workflowCode": "outside"}, key),
}
# How many connections the flooding key has, and how many its neighbour has.
CONNECTIONS = [(64, 1), (4, 1), (64, 8)]


def rate_of(port: int, key: str, call: str, clients: int, seconds: float = SECONDS) -> float:
    operation = partial(CALLS[call], bearer(key))
    done = load(port, operation, clients=clients, count=sys.maxsize, seconds=seconds)
    return float(done.figures()["per_s"])


def compare(port: int, keys: list[str], call: str, flooding: int, quiet: int) -> str:
    rounds = []
    for _ in range(ROUNDS):
        alone = rate_of(port, keys[0], call, quiet)
        flood = multiprocessing.Process(
            target=rate_of, args=(port, keys[1], call, flooding, SECONDS + 0.5)
        )
        flood.start()
        time.sleep(0.4)
        rounds.append((alone, rate_of(port, keys[0], call, quiet)))
        flood.join()
    alone, beside = map(statistics.median, zip(*rounds, strict=True))
    kept = statistics.median(beside / alone for alone, beside in rounds)
    return (
        f"{call}, {quiet} beside {flooding}: {alone:.0f}/s alone, {beside:.0f}/s, {kept:.0%} kept"
    )


def is_up(port: int) -> bool:
    with contextlib.suppress(OSError):
        return bool(Client(port).get("/healthz"))
    return False


def main() -> None:
    with socket.create_server((HOST, 0)) as claim:
        port = claim.getsockname()[1]
    with tempfile.TemporaryDirectory() as home:
        instance = Instance(Path(home), os.environ.get("DATABASE_URL"))
        keys = [instance.open_brain().key]
        keys.append(instance.command("addkey", "--org", "bench", "--brain", "main"))
        server = instance.start("serve", "--port", str(port))
        try:
            wait_until(lambda: is_up(port), seconds=60)
            rate_of(port, keys[0], "writes", 1)
            for call in CALLS:
                flood = statistics.median(rate_of(port, keys[1], call, 64) for _ in range(ROUNDS))
                print(f"{call}, 64 connections alone: {flood:.0f}/s", flush=True)
                for flooding, quiet in CONNECTIONS:
                    print(compare(port, keys, call, flooding, quiet), flush=True)
        finally:
            server.stop()


if __name__ == "__main__":
    main()
