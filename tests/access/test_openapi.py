"""The API against its OpenAPI document, with Schemathesis.

Requests go to the views in this process, where no worker runs, and the test fails if any host is
looked up. So an address in generated data is never called.
"""

import functools
import json
import socket
from collections import defaultdict
from urllib.parse import unquote, urlsplit

import pytest
import requests
import schemathesis
from django.core.management import call_command
from django.db import connection, transaction
from django.test import Client
from drf_spectacular.drainage import reset_generator_stats
from hypothesis import HealthCheck, Phase, given, seed, settings
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from tests.access.doors import JSON, streamed
from tests.access.rules import NO_AGENT
from tests.access.table_of_agents import EXECUTION_API, SYSTEM_TOOLS
from tests.access.table_of_people import PEOPLES_API
from tests.access.world import Who

BASE = "http://testserver"
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


@functools.cache
def document():
    return schemathesis.openapi.from_dict(Client().get("/openapi.json").json())


def operations():
    return [each.ok() for each in document().get_all_operations()]


class Prober:
    def __init__(self, world):
        self.world, self.client = world, Client()
        self.faults, self.succeeded = {}, set()
        # For each operation, the table's well-formed calls, as (address, body).
        self.well_formed = defaultdict(list)
        for rule in (*EXECUTION_API, *PEOPLES_API, *SYSTEM_TOOLS):
            method, target = rule.method, rule.target(world.names)
            if method == "TOOL":
                method, target = "POST", f"/tools/{target}"
            if rule.allowed not in (NO_AGENT, {Who.RUN}):
                operation = document().find_operation_by_path(method, urlsplit(target).path)
                self.well_formed[operation.label].append((target, rule.arguments(world.names)))

    def send(self, case, request):
        who = Who.OWNER if case.path.startswith("/api/v1/") else Who.APPROVING_KEY
        request = request.prepare()
        headers = {k: v for k, v in request.headers.items() if not k.startswith("Content-")}
        headers["Authorization"] = f"Bearer {self.world.callers[who].secret}"
        body, kind = request.body or b"", request.headers.get("Content-Type", JSON)
        what = f"{request.method} {unquote(request.path_url)!r} {body[:200]!r}"
        with transaction.atomic():
            try:
                answer = self.client.generic(
                    request.method, request.path_url, body, kind, headers=headers
                )
                self._check(case, request, answer)
            except FailureGroup as group:
                for failure in group.exceptions:
                    self.faults.setdefault((case.path, failure.title), f"{what}: {failure.message}")
            except Exception as error:
                self.faults.setdefault((case.path, type(error)), f"{what}: {error!r}")
            transaction.set_rollback(True)

    def _check(self, case, request, answer):
        response = schemathesis.Response(
            status_code=answer.status_code,
            headers={name: [value] for name, value in answer.items()},
            content=streamed(answer) if answer.streaming else answer.content,
            request=request,
            elapsed=0,
            verify=False,
        )
        case.validate_response(response, checks=CHECKS)
        if answer.status_code < 300:
            self.succeeded.add(case.operation.label)

    def send_generated(self, case):
        """As generated, which rarely names a record, and then mixed into a well-formed call."""
        given = case.as_transport_kwargs(base_url=BASE)
        parts = {key: given.get(key) for key in ("method", "headers", "params")}
        body = {key: given.get(key) for key in ("json", "data")}
        try:
            request = requests.Request(url=given["url"], **parts, **body)
            request.prepare()
        except (requests.RequestException, TypeError, ValueError):
            return  # No client could send it.
        self.send(case, request)
        fields = list(case.body.items())[:4] if isinstance(case.body, dict) else []
        for target, sound in self.well_formed[case.operation.label][:2]:
            self.send(case, requests.Request(url=BASE + target, **parts, **body))
            for name, value in fields:
                mixed = json.dumps(sound | {name: value}, default=repr)
                self.send(case, requests.Request(url=BASE + target, data=mixed, **parts))

    def assert_faultless(self):
        assert not self.faults, "\n\n".join(
            " ".join(each.split())[:900] for each in self.faults.values()
        )


@pytest.fixture
def prober(world, monkeypatch):
    looked_up, look_up = [], socket.getaddrinfo

    def refuse(host, *args, **kwargs):
        if host == connection.settings_dict["HOST"]:
            return look_up(host, *args, **kwargs)
        looked_up.append(host)
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    yield Prober(world)
    assert looked_up == []


def test_the_document_is_valid_and_written_without_warnings(tmp_path):
    reset_generator_stats()

    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "openapi.yml")

    assert "/waitpoints" in (tmp_path / "openapi.yml").read_text()


def test_every_operation_succeeds_as_the_document_describes(prober):
    for operation in operations():
        for target, body in prober.well_formed[operation.label]:
            request = requests.Request(operation.method, BASE + target, json=body or None)
            named = {each.name: "any" for each in operation.path_parameters}
            prober.send(operation.Case(path_parameters=named), request)

    prober.assert_faultless()
    assert prober.succeeded == {operation.label for operation in operations()}


@pytest.mark.parametrize(
    "examples", [2, pytest.param(40, marks=[pytest.mark.soak, pytest.mark.timeout(3600)])]
)
@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode), ids=lambda mode: mode.value)
def test_generated_requests_find_no_server_error_and_no_mismatch(prober, mode, examples):
    for operation in operations():
        if not (list(operation.iter_parameters()) or operation.body):
            continue

        @seed(examples)
        @settings(
            max_examples=examples,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(generation_mode=mode))
        def probe(case):
            prober.send_generated(case)

        probe()

    prober.assert_faultless()
    assert len(prober.succeeded) > len(operations()) / 4
