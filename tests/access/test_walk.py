"""Every route, tool and MCP call, as everyone, against the two tables beside this file."""

from collections import defaultdict
from urllib.parse import urlsplit

import pytest
from django.test import Client
from django.urls import get_resolver, resolve

from api.mcp import approvals
from runner.tools.registry import TOOLS
from tests.access import table_of_agents as agents
from tests.access import table_of_people as people
from tests.access.doors import Doors
from tests.access.rules import Rule
from tests.access.walker import IN_RUNS, KEYS, OVER_HTTP, PEOPLE, Walker
from tests.access.world import PRIVATE, Who

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
CONSOLE = [*people.DECIDING, *people.WATCHING, *people.ADMINISTERING]


@pytest.fixture
def walker(world):
    return Walker(world)


@pytest.fixture
def doors():
    return Doors()


def views_under(patterns):
    for each in patterns:
        yield from views_under(each.url_patterns) if hasattr(each, "url_patterns") else [each]


def view_at(path):
    return resolve(urlsplit(path).path).func


def assert_faultless(walker):
    assert not walker.faults, "\n".join(walker.faults)


def test_the_tables_have_every_route_and_no_other_method_does_anything(walker, doors):
    names, declared = walker.world.names, defaultdict(dict)
    for rule in (*agents.EXECUTION_API, *people.PEOPLES_API, *CONSOLE):
        declared[view_at(rule.target(names))][rule.method] = rule.target(names)
    for path in ("/tools/list_users", "/mcp"):
        declared[view_at(path)]["POST"] = path
    outside = {view_at(path.format(**names)) for path in people.OUTSIDE_ANY_ORGANISATION}

    routes = views_under(get_resolver().url_patterns)
    assert [each.pattern for each in routes if each.callback not in {*declared, *outside}] == []

    for methods in declared.values():
        path = next(iter(methods.values()))
        who = Who.OWNER if path.startswith(("/console/", "/api/")) else Who.APPROVING_KEY
        for method in {*METHODS} - {*methods}:
            walker.check(f"{method} {path}", walker.attempt(doors.api, who, method, path, {}), 405)
        path = methods.get("GET", path)
        head = walker.attempt(doors.api, who, "HEAD", path, {})
        walker.check(f"HEAD {path}", head, None if "GET" in methods else 405)
        stranger = walker.attempt(doors.api, Who.NOBODY, "HEAD", path, {})
        walker.check(f"HEAD {path} as nobody", stranger, 401)
    assert_faultless(walker)


def test_the_tables_have_every_tool():
    assert {rule.target({}) for rule in agents.SYSTEM_TOOLS} == set(TOOLS)
    assert {rule.target({}) for rule in agents.MCP_ONLY} == {"tools/list", *approvals.TOOLS}


@pytest.mark.parametrize(
    ("door", "rules", "admitted"),
    [
        pytest.param("api", agents.EXECUTION_API, KEYS, id="execution api"),
        pytest.param("tools", agents.SYSTEM_TOOLS, KEYS, id="tools"),
        pytest.param("mcp", agents.SYSTEM_TOOLS + agents.MCP_ONLY, KEYS, id="mcp"),
        pytest.param("run", agents.SYSTEM_TOOLS, IN_RUNS, id="inside a run"),
        pytest.param("api", people.PEOPLES_API, PEOPLE, id="people's api"),
        pytest.param("console", people.DECIDING, PEOPLE, id="deciding"),
        pytest.param("console", people.WATCHING, PEOPLE, id="watching"),
        pytest.param("console", people.ADMINISTERING, PEOPLE, id="administering"),
    ],
)
def test_each_caller_may_do_what_the_table_says_and_no_more(walker, doors, door, rules, admitted):
    callers = IN_RUNS if door == "run" else OVER_HTTP
    for rule in rules:
        walker.walk(getattr(doors, door), rule, callers=callers, admitted=admitted)

    assert_faultless(walker)
    assert walker.private_answers, "the text that must not leak was never seen by anyone"


def test_naming_another_organisation_in_the_address_opens_nothing(walker, doors):
    names = walker.world.names
    for door, rules, naming in (
        (doors.console, CONSOLE, "brain=acme/support"),
        (doors.api, people.PEOPLES_API[1:], "workspace_id=acme"),
    ):
        for rule in rules:
            target = rule.target(names)
            target += f"{'&' if '?' in target else '?'}{naming}"
            outcome = walker.attempt(door, Who.RIVAL, rule.method, target, rule.arguments(names))
            walker.check(rule.call, outcome, 404)
    assert_faultless(walker)


def test_no_form_is_taken_from_another_site(walker, doors):
    doors.client = Client(enforce_csrf_checks=True)
    for rule in CONSOLE:
        if rule.method == "POST":
            forged = Rule(rule.call, frozenset(), rule.body)
            walker.walk(doors.console, forged, callers=[Who.OWNER], admitted=PEOPLE)
    assert_faultless(walker)


def test_pages_outside_any_organisation_show_and_change_nothing_of_one(walker, doors, settings):
    settings.METRICS_TOKEN = "for the monitor alone"
    for template, allowed in people.OUTSIDE_ANY_ORGANISATION.items():
        path = template.format(**walker.world.names)
        # The document is slow to write, and the same for all.
        for who in [Who.NOBODY] if path == "/openapi.json" else OVER_HTTP:
            for method in ("GET", "HEAD", "POST") if who in (Who.OWNER, Who.NOBODY) else ["GET"]:
                outcome = walker.attempt(doors.console, who, method, path, {})
                is_let_in = outcome.status != 401
                as_declared = is_let_in == (who in allowed) or outcome.status == 405
                what = f"{method} {path} as {who}"
                walker.require(as_declared and outcome.status < 500, what, "is wrong", outcome)
                walker.require(not outcome.changes, what, f"changed {outcome.changes}", outcome)
    assert_faultless(walker)


def test_the_walk_notices_a_missing_check(walker, doors, monkeypatch):
    monkeypatch.setattr("accounts.actor.Actor.can", lambda actor, permission: True)
    monkeypatch.setattr(
        "console.modeladmin.ConsoleAdmin.get_object",
        lambda admin, request, name: admin.model.objects.find(name),
    )

    for call in ("GET /console/entries/{entry}/text/", "POST /console/brains/"):
        [rule] = [each for each in CONSOLE if each.call == call]
        walker.walk(doors.console, rule, callers=[Who.VIEWER, Who.RIVAL], admitted=PEOPLE)

    noted = "\n".join(walker.faults)
    for fault in (f"saw {PRIVATE}", "should get 404", "should get 403", "viewer changed"):
        assert fault in noted
