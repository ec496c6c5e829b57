"""What a database or a parser can't take, in every field of every call in the tables."""

import re
from urllib.parse import quote

import pytest

from tests.access import table_of_agents as agents
from tests.access import table_of_people as people
from tests.access.doors import Doors
from tests.access.walker import Walker
from tests.access.world import Who

NUL = "a\x00b"
CONSOLE = [*people.DECIDING, *people.WATCHING, *people.ADMINISTERING]
# Optional fields, which a well-formed call leaves out.
TYPED = ("reason", "note", "input", "action", "email", "name", "eval", "variables")
ASKED = ("q", "cursor", "status", "kind", "workflow", "version", "start", "limit", "who", "days")


def variants(rule, names, odd, *, is_form):
    target, body = rule.target(names), rule.arguments(names)
    if rule.method == "GET":
        joint = "&" if "?" in target else "?"
        yield target + joint + "&".join(f"{name}={quote(odd)}" for name in ASKED), body
    else:
        yield from ((target, body | {name: odd}) for name in body)
        if is_form:
            yield target, dict.fromkeys(TYPED, odd) | body
    if name := re.search(r"\{(\w+)\}", rule.call):
        yield rule.target(names | {name[1]: quote(odd)}), body


@pytest.mark.parametrize(
    "odd",
    [
        pytest.param(NUL, id="nul"),
        pytest.param("9" * 5_000, id="digits", marks=pytest.mark.soak),
        pytest.param("\u202e²'\"%\\\n", id="marks", marks=pytest.mark.soak),
    ],
)
def test_odd_text_in_any_field_is_kept_or_refused_and_never_a_server_error(world, odd):
    walker, doors = Walker(world), Doors()
    doors.client.raise_request_exception = False
    for door, who, rules in (
        (doors.api, Who.APPROVING_KEY, agents.EXECUTION_API),
        (doors.run, Who.RUN, agents.SYSTEM_TOOLS),
        (doors.api, Who.OWNER, people.PEOPLES_API),
        (doors.console, Who.OWNER, CONSOLE),
    ):
        for rule in rules:
            for target, body in variants(rule, world.names, odd, is_form=rules is CONSOLE):
                outcome = walker.attempt(door, who, rule.method, target, body)
                walker.require(outcome.status < 500, f"{rule.call} {body}", "failed", outcome)

    assert not walker.faults, "\n".join(walker.faults)
