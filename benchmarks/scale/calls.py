"""Making the catalogue's calls through each interface."""

import functools
import json
import secrets
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, cast
from urllib.parse import urlencode

from benchmarks.instance import ORGANISATION, ROOT
from benchmarks.peers.workload import otlp_request
from benchmarks.scale import catalogue
from benchmarks.scale.library import library, write_library
from benchmarks.scale.sites import Site
from benchmarks.timing import HOST, Client, Refused, bearer, wait_until
from signalbox import Signalbox

METRICS_TOKEN = "for-the-benchmark"
_CSRF_TOKEN = "a" * 32

Call = Callable[[], object]
# Its interface, its name, and what prepares one call of it. Only the call is timed.
Feature = tuple[str, str, Callable[[], Call]]


class Names(dict[str, str]):
    """What seeding left. A `{new_…}` name is made afresh each time that it is used."""

    def __init__(self, site: Site, http: Client) -> None:
        super().__init__(site.names)
        self._http, self._key, self._home = http, bearer(self["key"]), site.instance.home

    def __missing__(self, name: str) -> str:
        return str(getattr(self, name)())

    def new_word(self) -> str:
        return secrets.token_hex(8)

    def new_grade(self) -> int:
        return 70 + secrets.randbelow(10)

    def new_waitpoint(self) -> object:
        asked = {"key": self.new_word(), "title": "Refund"}
        return self._http.post("/waitpoints", asked, self._key)["id"]

    def new_entry(self) -> object:
        return self._http.post("/inbox", {"title": "Late", "body": "Again."}, self._key)["id"]

    def new_task(self) -> object:
        tasks = f"/inbox/{self.new_entry()}/tasks"
        task = self._http.post(tasks, {"workflowCode": "ANSWER"}, self._key)["reference"]
        read = functools.partial(self._http.get, f"{tasks}/{task}", self._key)
        wait_until(lambda: read()["status"] == "AWAITING_APPROVAL", seconds=30)
        return task

    def new_folder(self) -> object:
        return write_library(self.new_word(), self._home / "library")


class Calls:
    def __init__(self, site: Site, port: int) -> None:
        self.url, self.http, self.home = f"http://{HOST}:{port}", Client(port), site.instance.home
        self.names = names = Names(site, self.http)
        self.key, self.token = bearer(names["key"]), bearer(names["token"])
        cookies = f"sessionid={names['session']}; csrftoken={_CSRF_TOKEN}"
        self.browser = {"Cookie": f"{cookies}; brain={ORGANISATION}/main"}

    def filled(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self.filled(each) for name, each in value.items()}
        return value.format_map(self.names) if isinstance(value, str) else value

    def get(self, path: str, headers: Mapping[str, str]) -> Call:
        return functools.partial(self.http.send, "GET", self.filled(path), None, headers)

    def page(self, path: str) -> Call:
        fetch, expected = self.get(f"/console/{path}", self.browser), catalogue.SHOWN.get(path, b"")

        def checked() -> object:
            if expected not in (page := cast(bytes, fetch())):
                raise Refused(f"expected {expected!r} on {path}")
            return page

        return checked

    def form(self, path: str, fields: dict[str, Any]) -> Call:
        body = urlencode(self.filled(fields)).encode()
        headers = self.browser | {"X-CSRFToken": _CSRF_TOKEN, "HX-Request": "true"}
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        path = self.filled(f"/console/{path}")
        return functools.partial(self.http.send, "POST", path, body, headers)

    def write(self, headers: Mapping[str, str], method: str, path: str, fields: Any) -> Call:
        body = self.filled(fields)
        return functools.partial(self.http.post, self.filled(path), body, headers, method)

    def streamed(self, path: str, fields: dict[str, Any], *, expected: bytes) -> Call:
        headers = self.key | {"Content-Type": "application/json"}
        headers["Accept"] = "application/json, text/event-stream"
        body = json.dumps(self.filled(fields)).encode()

        def call() -> None:
            if expected not in (reply := self.http.send("POST", path, body, headers)):
                raise Refused(f"{path} {fields}: {reply[:400]!r}")

        return call

    def over_mcp(self, tool: str, fields: dict[str, Any]) -> Call:
        asked = {"name": tool, "arguments": fields}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": asked}
        return self.streamed("/mcp", message, expected=b'"isError":false')

    def deploy(self) -> Call:
        body = {"files": library(self.names.new_word()), "force": True}
        return functools.partial(self.http.post, "/api/v1/brains/main/deploy", body, self.token)

    def export_trace(self) -> Call:
        headers = self.key | {"Content-Type": "application/x-protobuf"}
        return functools.partial(
            self.http.send, "POST", "/v1/traces", otlp_request(1, 5)[0], headers
        )

    def command(self, line: str) -> Call:
        environment = {"SIGNALBOX_URL": self.url, "SIGNALBOX_TOKEN": self.names["token"]}
        environment |= {"PYTHONPATH": str(ROOT / "client"), "HOME": str(self.home)}
        command = [sys.executable, "-m", "signalbox", *map(self.filled, line.split())]
        return functools.partial(subprocess.check_output, command, env=environment)

    def features(self) -> Iterator[Feature]:
        for interface in (self._console, self._rest, self._tools, self._client, self._commands):
            yield from interface()

    def _console(self) -> Iterator[Feature]:
        for name, path in catalogue.PAGES.items():
            yield "console", name, functools.partial(self.page, path)
        for name, form in catalogue.FORMS.items():
            yield "console form", name, functools.partial(self.form, *form)

    def _rest(self) -> Iterator[Feature]:
        for reads, prefix, headers in (
            (catalogue.AGENT_READS, "", self.key),
            (catalogue.SMALL_BRAIN_READS, "", bearer(self.names["small_key"])),
            (catalogue.PEOPLE_READS, "/api/v1", self.token),
            ({"metrics": "/metrics"}, "", bearer(METRICS_TOKEN)),
        ):
            for name, path in reads.items():
                yield "REST", name, functools.partial(self.get, prefix + path, headers)
        for writes, headers in (
            (catalogue.AGENT_WRITES, self.key),
            (catalogue.PEOPLE_WRITES, self.token),
        ):
            for name, request in writes.items():
                yield "REST", name, functools.partial(self.write, headers, *request)
        for name, (path, fields, expected) in catalogue.CHATS.items():
            yield "REST", name, functools.partial(self.streamed, path, fields, expected=expected)
        yield "REST", "export a trace", self.export_trace
        yield "REST", "deploy 300 files, one changed", self.deploy

    def _tools(self) -> Iterator[Feature]:
        for tool, fields in catalogue.TOOLS.items():
            path = f"/tools/{tool}"
            yield "tools", tool, functools.partial(self.write, self.key, "POST", path, fields)
            yield "MCP", tool, functools.partial(self.over_mcp, tool, fields)

    def _client(self) -> Iterator[Feature]:
        with Signalbox(self.url, self.names["key"]) as agent:
            for name, fields in catalogue.CLIENT_CALLS.items():
                yield "client", name, functools.partial(self._through, getattr(agent, name), fields)

    def _through(self, method: Callable[..., object], fields: dict[str, Any]) -> Call:
        return functools.partial(method, **self.filled(fields))

    def _commands(self) -> Iterator[Feature]:
        for name, line in catalogue.COMMANDS.items():
            yield "command line", name, functools.partial(self.command, line)
