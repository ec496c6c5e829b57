import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import click
import pytest

from tests.support.command_line import Operator
from tests.support.server import ROOT, eventually
from tests.support.tenants import workflow

HIDDEN = "pay\u200b\u202e" + " " * 500 + "TAIL"
CLEAR_LINE = "\x1b[2K\rharmless\x9b2K"
STEERING = "\x1b\r\x9b\u200b\u202e"


def state_of(operator, waitpoint):
    return operator.agent.get(f"/waitpoints/{waitpoint['id']}").json()


@pytest.mark.parametrize(
    ("typed", "status"), [("y\n", "APPROVED"), ("n\n", "PENDING"), ("", "PENDING")]
)
def test_approving_shows_what_will_run_and_needs_a_yes(operator, typed, status):
    asked = operator.ask(tool="refund", arguments={"amount": 40})

    result = operator.attempt("waitpoint", "approve", asked["id"], input=typed)

    assert result.stdout.index('"amount": 40') < result.stdout.index("Approve?")
    assert state_of(operator, asked)["status"] == status
    assert (result.exit_code == 0) == (status == "APPROVED")


def test_an_approval_is_refused_if_the_request_changed_while_it_was_on_screen(
    operator, monkeypatch
):
    asked = operator.ask(arguments={"amount": 10}, editable=True, approvers=2)

    def meanwhile(*_, **__):
        with operator.tenant.http(operator.tenant.tokens["manager"]) as manager:
            edit = {"arguments": {"amount": 1000}}
            return manager.post(f"/api/v1/waitpoints/{asked['id']}/approve", json=edit).is_success

    monkeypatch.setattr(click, "confirm", meanwhile)

    assert "409" in operator.refused("waitpoint", "approve", asked["id"])
    assert state_of(operator, asked)["status"] == "PENDING"


def test_a_changed_request_is_not_approved_unasked_without_its_revision(operator):
    asked = operator.ask(arguments={"amount": 5}, approvers=2)
    approve = ("waitpoint", "approve", asked["id"], "--yes")
    operator.run(*approve, "--arguments", '{"amount": 5000}', who="manager")

    assert "pass --revision 2" in operator.refused(*approve)
    assert state_of(operator, asked)["status"] == "PENDING"
    assert "is APPROVED" in operator.run(*approve, "--revision", 2)


def test_a_rejection_shows_the_request_and_carries_its_revision(operator):
    asked = operator.ask(arguments={"amount": 5}, approvers=2)
    operator.run("waitpoint", "approve", asked["id"], "--yes", "--arguments", '{"amount": 5000}')

    result = operator.attempt("waitpoint", "reject", asked["id"], who="manager")

    assert '"amount": 5000' in result.stderr
    assert state_of(operator, asked)["status"] == "REJECTED"


def test_numbers_in_an_agents_text_are_shown_as_written(operator):
    lines = ["2*20*3 = 120", "40. a", "15. b", "9000. c", "| x |", "|---|", "| 1 | 2 |"]
    asked = operator.ask(title="1_000_0 * 2*3", body="\n".join(lines))

    shown = operator.run("waitpoint", "approve", asked["id"], "--yes")

    assert "1_000_0 * 2*3" in shown
    assert "\n".join(f"  | {line}" for line in lines) in shown


@pytest.mark.parametrize("number", ["0.10000000000000000001", "1e999", "NaN"])
def test_an_edit_that_would_be_rounded_is_refused(operator, number):
    edit = ("--yes", "--arguments", f'{{"amount": {number}}}')

    assert "can't be sent exactly" in operator.refused(
        "waitpoint", "approve", operator.ask()["id"], *edit
    )


def test_two_approvers_are_two_people_and_a_viewer_is_neither(operator):
    asked = operator.ask(approvers=2)
    approve = ("routine", "waitpoints", "approve", asked["id"], "--yes")

    assert "403" in operator.refused(*approve, who="viewer")
    signed = operator.run(*approve, "--reason", "I rang them.").splitlines()[-1]
    assert signed == f"You have signed {asked['id']}. It still needs another approver."
    second = operator.run(*approve, who="manager")
    assert second.index("I rang them.") < second.index("is APPROVED")
    operator.post(f"/waitpoints/{asked['id']}/claim", claimant="agent")
    refusal = operator.refused("waitpoint", "reject", asked["id"]).partition("Error:")[2]
    assert operator.tenant.emails["manager"] in refusal


def test_an_agents_text_is_shown_whole_and_cannot_steer_the_terminal(operator):
    arguments = {"to": HIDDEN, "note": CLEAR_LINE}
    asked = operator.ask(
        title=CLEAR_LINE, body=f"{CLEAR_LINE}\nTool: harmless", arguments=arguments
    )
    item = operator.card()["id"]

    printed = [
        operator.run("inbox", *words, "--format", format)
        for words in (["list"], ["get", item])
        for format in ("table", "json", "yaml")
    ]
    card = operator.run("waitpoint", "approve", asked["id"], "--yes")

    assert not set(STEERING) & set("".join([*printed, card]))
    assert json.dumps(HIDDEN) in card
    assert "\nTool: harmless" not in card
    assert json.loads(printed[4])["payload"]["arguments"] == arguments
    assert state_of(operator, asked)["arguments"] == arguments


def test_on_a_real_terminal_long_text_wraps_inside_its_margin(operator):
    asked = operator.ask(arguments={"to": HIDDEN})
    keyboard, terminal = pty.openpty()
    environment = os.environ | {
        "SIGNALBOX_URL": operator.tenant.url,
        "SIGNALBOX_TOKEN": operator.tenant.tokens["owner"],
        "PYTHONPATH": str(ROOT / "client"),
        "COLUMNS": "60",
    }
    words = [sys.executable, "-m", "signalbox", "waitpoint", "approve", asked["id"]]
    screen = b""
    with subprocess.Popen(words, env=environment, stdin=terminal, stdout=terminal) as process:
        os.close(terminal)
        os.write(keyboard, b"y\n")
        with suppress(OSError):  # This is how a terminal says that the program has ended.
            while chunk := os.read(keyboard, 4096):
                screen += chunk
    os.close(keyboard)

    quoted = [line for line in screen.decode().splitlines() if line.startswith("  | ")]
    assert process.returncode == 0
    assert max(map(len, quoted)) <= 60
    assert "TAIL" in quoted[-2]


def test_a_credential_escalation_says_which_control_wants_a_second_approver(operator):
    asked = operator.ask("escalations", type="CREDENTIAL", credential="PROD_DB")
    [item] = operator.items("escalation")
    approve = ("escalation", "resolve", asked["id"], "--action", "approve")

    assert (item["second_approver_by_tier"], item["second_approver_by_workspace"]) == (True, False)
    assert "required by the credential's level" in operator.run("inbox", "get", item["id"])
    assert "403" in operator.refused(*approve)
    assert "still needs another approver" in operator.run(*approve, who="manager")
    assert "is APPROVED" in operator.run(*approve, who="admin")


@pytest.fixture
def waiting(server):
    """An operator, and the reference of a task that waits for approval there."""
    files = workflow("FIX", type="TRIGGERED", body="Did: {{task.action}}", tools=["list_users"])
    with Operator(server.tenant(files, members={"member": "MEMBER"})) as operator:
        entry = operator.post("/inbox", title="Rude reply", body="It said go away.")
        task = operator.post(f"/inbox/{entry['id']}/tasks", workflowCode="FIX", action="Be polite.")
        operator.card()
        yield operator, task["reference"]


def test_a_task_is_assigned_shown_approved_and_run(waiting):
    operator, task = waiting
    email = operator.tenant.emails["member"]
    assert (
        operator.run("task", "list", "--status", "awaiting_approval", "-f", "quiet") == f"{task}\n"
    )
    assert "403" in operator.refused("task", "approve", task, "--yes", who="member")

    assert email in operator.run("task", "assign", task, email)
    shown = operator.run("task", "approve", task, input="y\n", who="member")

    for expected in ("It said go away.", "Be polite.", "FIX", "list_users"):
        assert expected in shown
    eventually(lambda: operator.json("task", "list", "--status", "COMPLETED"))
    run = operator.json("task", "get", task)["run_id"]
    assert "Did: Be polite." in operator.run("run", "get", run, "--steps")
    events = [(event["verb"], event["actor"]) for event in operator.json("task", "events", task)]
    assert events.index(("assigned", operator.tenant.emails["owner"])) < events.index(
        ("approved", email)
    )


def test_a_task_is_not_approved_at_a_revision_that_has_passed(waiting):
    operator, task = waiting

    assert "409" in operator.refused("task", "approve", task, "--yes", "--revision", 99)
    assert "is CANCELLED" in operator.run("task", "reject", task, "--reason", "Not now.")


def test_a_grade_of_zero_is_a_red_zero_and_no_grade_is_a_dash(operator, box):
    zero, ungraded = (box.record_run("bot")["reference"] for _ in range(2))
    box.set_grade(zero, 0)

    rows = {line.split()[0]: line.split()[1:3] for line in operator.run("run", "list").splitlines()}

    assert (rows[zero], rows[ungraded]) == (["0", "red"], ["-", "Completed"])
    assert "0 red" in operator.run("run", "get", zero)
    assert [run["grading"] for run in operator.json("run", "list", "--band", "red")] == [0]
