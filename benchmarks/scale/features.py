"""Timing each feature through each interface, one call at a time."""

import functools
import json
import secrets
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from benchmarks.instance import ORGANISATION, ROOT
from benchmarks.scale import catalogue
from benchmarks.scale.sites import Site
from benchmarks.timing import HOST, Client, Figures, Refused, bearer, summary
from signalbox import Signalbox

SAMPLES = 15
FEWEST_SAMPLES = 3
SECONDS_EACH = 0.5
STOCK_ADMIN = "stock admin list"
_METRICS_TOKEN = "for-the-benchmark"

Feature = tuple[str, str, Callable[[], object]]


def time_features(site: Site) -> Iterator[Figures]:
    with site.serving(SIGNALBOX_METRICS_TOKEN=_METRICS_TOKEN) as port:
        calls = Calls(site, port)
        for interface in (calls.console, calls.rest, calls.tools, calls.client, calls.commands):
            yield from map(_timed, interface())
    with site.serving("--no-worker", "--settings", "benchmarks.scale.stock_settings") as port:
        calls = Calls(site, port)
        yield _timed(("baseline", STOCK_ADMIN, calls.page("admin/workflows/run/")))


def _timed(feature: Feature) -> Figures:
    interface, name, call = feature
    answer = call()  # also loads whatever is loaded on first use
    seconds: list[float] = []
    while len(seconds) < FEWEST_SAMPLES or (len(seconds) < SAMPLES and sum(seconds) < SECONDS_EACH):
        began = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - began)
    size = {"bytes": len(answer)} if isinstance(answer, bytes) else {}
    return {"interface": interface, "feature": name} | summary(seconds) | size


class Calls:
    def __init__(self, site: Site, port: int) -> None:
        self.names, self.url, self.http = site.names, f"http://{HOST}:{port}", Client(port)
        self.key, self.token = bearer(self.names["key"]), bearer(self.names["token"])
        self.home = site.instance.home

    def filled(self, text: str) -> str:
        return text.format(**self.names, n=secrets.token_hex(8), digit=secrets.randbelow(10))

    def body(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self.filled(v) if isinstance(v, str) else v for name, v in fields.items()}

    def get(self, path: str, headers: Mapping[str, str]) -> Callable[[], bytes]:
        return functools.partial(self.http.send, "GET", self.filled(path), None, headers)

    def page(self, path: str) -> Callable[[], bytes]:
        cookies = f"sessionid={self.names['session']}; brain={ORGANISATION}/main"
        return self.get(f"/console/{path}", {"Cookie": cookies})

    def write(self, method: str, path: str, fields: Mapping[str, Any]) -> object:
        return self.http.post(self.filled(path), self.body(fields), self.key, method)

    def call_over_mcp(self, tool: str, fields: Mapping[str, Any]) -> None:
        asked = {"name": tool, "arguments": self.body(fields)}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": asked}
        kinds = {"Content-Type": "application/json"}
        kinds["Accept"] = "application/json, text/event-stream"
        reply = self.http.send("POST", "/mcp", json.dumps(message).encode(), self.key | kinds)
        if b'"isError":false' not in reply:
            raise Refused(f"{tool} over MCP: {reply[:400]!r}")

    def console(self) -> Iterator[Feature]:
        for name, path in catalogue.PAGES.items():
            yield "console", name, self.page(path)

    def rest(self) -> Iterator[Feature]:
        for name, path in catalogue.AGENT_READS.items():
            yield "REST", name, self.get(path, self.key)
        for name, path in catalogue.SMALL_BRAIN_READS.items():
            yield "REST", name, self.get(path, bearer(self.names["small_key"]))
        for name, path in catalogue.PEOPLE_READS.items():
            yield "REST", name, self.get(f"/api/v1{path}", self.token)
        yield "REST", "metrics", self.get("/metrics", bearer(_METRICS_TOKEN))
        for name, request in catalogue.AGENT_WRITES.items():
            yield "REST", name, functools.partial(self.write, *request)

    def tools(self) -> Iterator[Feature]:
        for tool, fields in catalogue.TOOLS.items():
            yield "tools", tool, functools.partial(self.write, "POST", f"/tools/{tool}", fields)
            yield "MCP", tool, functools.partial(self.call_over_mcp, tool, fields)

    def client(self) -> Iterator[Feature]:
        with Signalbox(self.url, self.names["key"]) as agent:
            yield "client", "record_run", lambda: agent.record_run("timed", response="Done.")
            yield "client", "set_grade", lambda: agent.set_grade(self.names["reference"], 75)
            yield "client", "file_entry", lambda: agent.file_entry(title="Late", body="Again.")
            yield "client", "send_message", lambda: agent.send_message(title="Done")

    def commands(self) -> Iterator[Feature]:
        environment = {"SIGNALBOX_URL": self.url, "SIGNALBOX_TOKEN": self.names["token"]}
        environment |= {"PYTHONPATH": str(ROOT / "client"), "HOME": str(self.home)}
        for line in catalogue.COMMANDS:
            command = [sys.executable, "-m", "signalbox", *self.filled(line).split()]
            run = functools.partial(subprocess.check_output, command, env=environment)
            yield "command line", line.replace("{reference}", "REF"), run
