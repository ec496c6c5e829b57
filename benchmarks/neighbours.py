"""How long a quiet organisation waits while a busy one loads the same server, on its defaults."""

import argparse
import contextlib
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.instance import BRAIN, Secrets
from benchmarks.model import HANGING, REFUSING, instant_model
from benchmarks.peers.workload import otlp_request
from benchmarks.postgres import own_postgres
from benchmarks.results import DEFAULT_WORK
from benchmarks.scale.sites import Site
from benchmarks.timing import Client, Figures, Refused, bearer, load, wait_until

DATABASES = ("postgresql", "sqlite")
TARGET_SECONDS = 2
# A trace is not due until it has been quiet for six seconds.
WATCH_AFTER_SECONDS = 8
_GATED = """---
name: Review
code: REVIEW
type: TRIGGERED
trigger: inbox:REVIEW
approvers: 1
model: openai/instant
max-runs-per-hour: 100000
---
Review {{inboxEntry.title}}.
"""
_JUDGE = """---
name: Judge
code: JUDGE
trigger: workflowrun:complete
trigger-mode: automatic
%s
---
Grade the run.
"""
_ENTRY = {"title": "A parcel is late", "body": "It is a week late.", "routingType": "REVIEW"}

Headers = dict[str, str]


@dataclass(frozen=True)
class Row:
    send: Callable[[Client, Headers], object]
    times: int
    # The busy brain's automatic eval, if it has one.
    judge: str = ""


def _traces(client: Client, key: Headers, *, traces: int, spans: int) -> None:
    body, _ = otlp_request(traces, spans, model="gpt-4o")
    client.send("POST", "/v1/traces", body, key | {"Content-Type": "application/x-protobuf"})


def _run(client: Client, key: Headers) -> None:
    client.post("/runs", {"workflowCode": "outside"}, key)


ROWS = {
    "large traces": Row(partial(_traces, traces=1, spans=601), 200),
    "refused evals": Row(_run, 450, f"model: openai/{REFUSING}\nmax-runs-per-hour: 1000"),
    "hanging evals": Row(_run, 450, f"model: openai/{HANGING}\nmax-runs-per-hour: 1000"),
    "evaluated traces": Row(partial(_traces, traces=50, spans=2), 100, "model: openai/instant"),
    "entries": Row(lambda client, key: client.post("/inbox", _ENTRY, key), 2_000),
}


def measure(site: Site, name: str) -> Figures:
    """The quiet organisation's longest waits, until the busy one's backlog has gone."""
    row = ROWS[name]
    site.seed()
    quiet = _organisation(site, "quiet")
    busy = bearer(_organisation(site, "busy", row.judge).key)
    with (
        instant_model() as model,
        site.serving(**model.variables) as port,
        ThreadPoolExecutor(1) as neighbour,
    ):
        client, waits = Client(port), defaultdict(list)
        dict(_probe(client, quiet))  # loads the model libraries
        sending = neighbour.submit(
            load, port, lambda c, _: row.send(c, busy), clients=4, count=row.times, seconds=600
        )
        while not (sending.done() and _has_caught_up(client, since=sending.result().ended)):
            for what, seconds in _probe(client, quiet):
                waits[what].append(seconds)
            time.sleep(0.2)
        took = time.perf_counter() - sending.result().began
    longest = {what: round(max(seconds), 2) for what, seconds in waits.items()}
    return {"database": site.database, "row": name, "seconds": round(took), "longest": longest}


def _organisation(site: Site, slug: str, judge: str = "") -> Secrets:
    folder = shutil.copytree(BRAIN, site.instance.home / slug)
    files = {"review": _GATED} | ({"judge": _JUDGE % judge} if judge else {})
    with (folder / "brain-compose.yml").open("a") as manifest:
        for name, text in files.items():
            (folder / "workflows" / f"{name}.md").write_text(text)
            manifest.write(f"  - workflows/{name}.md\n")
    command, where = site.instance.command, ("--org", slug, "--brain", "main")
    token = command("adduser", f"owner@{slug}.example", "--org", slug, "--role", "owner")
    command("deploy", str(folder), *where)
    return Secrets(key=command("addkey", *where), token=token)


def _probe(client: Client, secrets: Secrets) -> Iterator[tuple[str, float]]:
    key = bearer(secrets.key)

    def newest_task_is(status: str) -> bool:
        return bool(client.get("/inbox/tasks?limit=1", key)[0]["status"] == status)

    began = time.perf_counter()
    asked = b'{"inputMessage": "Hello"}'
    headers = key | {"Content-Type": "application/json"}
    if b"Done." not in client.send("POST", "/workflows/ANSWER/run/sync", asked, headers):
        raise Refused("expected the chat to be answered")
    yield "chat", time.perf_counter() - began

    began = time.perf_counter()
    client.post("/inbox", _ENTRY, key)
    yield "card", wait_until(lambda: newest_task_is("AWAITING_APPROVAL"), seconds=400) - began

    (task,) = client.get("/inbox/tasks?limit=1", key)
    began = time.perf_counter()
    client.post(f"/api/v1/waitpoints/{task['reference']}/approve", {}, bearer(secrets.token))
    yield "task", wait_until(lambda: newest_task_is("COMPLETED"), seconds=400) - began


def _has_caught_up(client: Client, *, since: float) -> bool:
    """Evals that hang never leave the backlog, so they are not waited for."""
    if time.perf_counter() < since + WATCH_AFTER_SECONDS:
        return False
    backlogs = client.get("/readyz?verbose")["backlogs"]
    return not (backlogs["unsettled_traces"]["count"] or backlogs["unrouted_tasks"]["count"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.neighbours", description=__doc__)
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK, help="for the databases")
    parser.add_argument("--databases", nargs="+", choices=DATABASES, default=DATABASES)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    options = parser.parse_args()
    work, longest = options.work.resolve(), 0.0
    for database in options.databases:
        with own_postgres(work) if database == "postgresql" else contextlib.nullcontext(0) as port:
            for name in options.rows:
                figures = measure(Site(work, database, 0, port, 0), name)
                print(figures, flush=True)
                longest = max(longest, *figures["longest"].values())
    if longest >= TARGET_SECONDS:
        sys.exit(f"The quiet organisation waited {longest} s, past the target of {TARGET_SECONDS}.")


if __name__ == "__main__":
    main()
