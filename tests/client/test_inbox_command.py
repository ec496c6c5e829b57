import uuid

import pytest
import yaml

from signalbox.cli import bulk, inbox
from tests.support.command_line import Operator, command
from tests.support.server import eventually, free_port
from tests.support.tenants import workflow


def messages(operator, *titles, **fields):
    for title in titles:
        operator.post("/messages", title=title, **fields)
    by_title = {row["title"]: row["id"] for row in operator.json("inbox", "list")}
    return [by_title[title] for title in titles]


def titles(operator, *options, who="owner"):
    return [row["title"] for row in operator.json("inbox", "list", *options, who=who)]


def test_the_list_shows_unread_items_newest_first_and_can_be_narrowed(operator):
    seen, *_ = messages(operator, "Seen", "Older", "Newer")
    operator.ask(title="Refund?")
    operator.run("inbox", "read", seen)

    assert titles(operator) == ["Refund?", "Newer", "Older"]
    assert titles(operator, "--kind", "message", "--limit", 1) == ["Newer"]
    assert titles(operator, "--state", "read") == ["Seen"]
    assert "kind" in operator.refused("inbox", "list", "--kind", "memo")


def test_each_format_prints_the_same_items(operator):
    assert operator.json("inbox", "list") == []
    assert operator.run("inbox", "list") == "No unread items.\n"
    [item] = messages(operator, "Disk is full")

    assert operator.run("inbox", "list", "--format", "quiet") == f"{item}\n"
    assert yaml.safe_load(operator.run("-f", "yaml", "inbox", "list")) == operator.json(
        "inbox", "list"
    )
    heading, row = operator.run("inbox", "list").splitlines()
    assert row.startswith(item)
    assert row[heading.index("TITLE") :] == "Disk is full"


def test_only_the_detail_has_the_body(operator):
    [item] = messages(operator, "Disk is full", body="It is at **99%**.")

    assert "body_md" not in operator.json("inbox", "list")[0]
    assert operator.json("inbox", "get", item)["body_md"] == "It is at **99%**."
    assert "It is at **99%**." in operator.run("inbox", "get", item)
    assert "source_missing" not in operator.json("inbox", "get", item)


def test_reading_is_personal_and_resolving_is_shared(operator):
    def counts():
        return [int(operator.run("inbox", "count", who=who)) for who in ("owner", "manager")]

    [item] = messages(operator, "Disk is full")
    operator.run("inbox", "read", item)
    assert counts() == [0, 1]
    operator.run("inbox", "unread", item)
    assert counts() == [1, 1]

    operator.run("inbox", "resolve", item, "--action", "acknowledged", who="manager")

    assert counts() == [0, 0]
    assert operator.json("inbox", "count") == {"unread_count": 0}
    assert operator.json("inbox", "get", item)["resolved_action"] == "acknowledged"


def test_a_failed_run_can_be_archived_for_everyone(operator):
    operator.post("/runs", workflowCode="refunds", status="Failed")
    [item] = operator.items("failed_run")

    operator.run("inbox", "archive", item["id"])

    assert operator.json("inbox", "get", item["id"], who="manager")["resolved_action"] == "archived"
    assert operator.run("inbox", "count", who="manager") == "0\n"


def test_repeats_of_one_thread_share_a_row(operator):
    messages(operator, "Disk is full", "Disk is full", threadKey="disk")

    [row] = operator.json("inbox", "list")
    assert row["thread_key"] == "disk"
    assert "Disk is full (2 times)" in operator.run("inbox", "list")


@pytest.mark.parametrize("kind", ["waitpoint", "escalation"])
def test_a_live_decision_cannot_be_resolved_or_archived(operator, kind):
    operator.ask(f"{kind}s", body="The details.")
    [item] = operator.items(kind)

    assert "409" in operator.refused("inbox", "resolve", item["id"], "--action", "approved")
    assert "409" in operator.refused("inbox", "archive", item["id"])
    assert item["source_missing"] is False
    assert "source_missing" not in operator.json("inbox", "list")[0]
    shown = operator.run("inbox", "get", item["id"])
    assert shown.index("live; decide it with") < shown.index("The details.")


def test_a_decision_whose_source_is_gone_can_be_resolved(operator, server):
    server.call("tests.support.shortcuts.prune", waitpoint=operator.ask()["id"])
    item = operator.card()

    assert item["source_missing"] is True
    assert "gone" in operator.run("inbox", "get", item["id"])
    assert "resolved" in operator.run("inbox", "resolve", item["id"])


def test_bulk_resolve_skips_decisions_counts_unknown_ids_and_succeeds(operator):
    operator.ask()
    ids = [*messages(operator, "One", "Two"), operator.card()["id"], str(uuid.uuid4()), "nonsense"]

    summary = operator.run(
        "inbox", "bulk", "resolve", "--ids", " , ".join(ids), "--action=dismissed"
    )

    assert summary == "2 updated · 1 skipped · 2 not found\n"
    assert titles(operator) == ["May I?"]
    assert operator.run("inbox", "bulk", "read", "--all-unread").startswith("1 updated")
    assert operator.run("inbox", "bulk", "read", "--all-unread").startswith("0 updated")


@pytest.mark.parametrize(("typed", "left"), [("y\n", 2), ("n\n", 3)])
def test_bulk_resolve_lists_everything_and_where_before_it_asks(operator, monkeypatch, typed, left):
    monkeypatch.setattr(bulk, "at_terminal", lambda: True)
    messages(operator, "Disk is full")
    for amount in (40, 9000):
        operator.ask(tool="refund", arguments={"amount": amount})

    result = operator.attempt("inbox", "bulk", "resolve", "--all-unread", input=typed)

    [organisation] = operator.json("whoami")["organisations"]
    shown = result.stderr.partition("Resolve?")[0]
    calls = ['refund {"amount": 40}', 'refund {"amount": 9000}']
    for expected in (organisation["slug"], "Disk is full", *calls):
        assert expected in shown
    assert len(titles(operator, "--state", "active")) == left


def test_retrying_all_shows_every_run_before_it_asks(service, monkeypatch):
    monkeypatch.setattr(inbox, "at_terminal", lambda: True)
    item = dict.fromkeys(("id", "title", "state", "priority", "created_at"), "")
    item |= {"kind": "failed_run", "source_id": "b", "payload": {"earlier_source_ids": ["a"]}}
    answers = {
        "/api/v1/inbox/1": item,
        "/api/v1/me": {"organisations": [{"id": "1", "slug": "shop", "name": "Shop"}]},
        "/api/v1/runs/a": {"reference": "R1", "workflow_code": "PAY", "input": "Pay 40."},
        "/api/v1/runs/b": {"reference": "R2", "workflow_code": "PAY", "input": "Pay 9000."},
    }
    service.respond = lambda request: (200, answers[request.path])

    words = ("inbox", "act", "1", "--action", "retry_all")
    result = command(*words, url=service.url, token="token", input="n\n")

    for expected in ("Shop (shop)", "Pay 40.", "Pay 9000.", "Nothing was changed."):
        assert expected in result.stderr
    assert {request.method for request in service.requests} == {"GET"}


def test_a_full_page_of_unread_items_is_refused_until_all_pages_is_given(operator, server):
    flood = {
        "function": "tests.support.shortcuts.flood",
        "organisation": operator.tenant.organisation,
    }
    server.call(**flood, count=500)

    refusal = operator.refused("inbox", "bulk", "read", "--all-unread")

    assert "hit the 500 unread-item page cap; no items were changed" in refusal
    assert "pass --ids to target a specific subset" in refusal
    assert "--all-pages" in refusal
    assert operator.run("inbox", "count") == "500\n"
    assert len(operator.json("inbox", "list")) == 50

    server.call(**flood, count=3)
    summary = operator.run("inbox", "bulk", "read", "--all-unread", "--all-pages")
    assert summary == "503 updated · 0 skipped · 0 not found\n"


@pytest.mark.parametrize("verb", ["read", "resolve"])
@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ([], "either --ids <csv> or --all-unread is required"),
        (["--ids", "a", "--all-unread"], "--ids and --all-unread are mutually exclusive"),
        (["--ids", ""], '--ids parsed to empty list (got "")'),
        (["--ids", " , "], '--ids parsed to empty list (got " , ")'),
    ],
)
def test_bulk_needs_exactly_one_way_of_choosing_items(verb, options, complaint):
    result = command("inbox", "bulk", verb, *options)

    assert (result.exit_code, result.stderr) == (1, f"Error: {complaint}\n")


def test_bulk_fails_when_the_server_does(service):
    service.respond = lambda request: (500, {"error": "Out of order."})
    away = f"http://127.0.0.1:{free_port()}"

    for url in (service.url, away):
        result = command("inbox", "bulk", "read", "--ids", "a", url=url, token="token")
        assert (result.exit_code, result.stdout) == (1, "")
        assert result.stderr.startswith(f"Error: No answer from {url}")


def test_an_id_cannot_point_the_command_at_another_path(operator):
    assert "is not an id" in operator.refused("inbox", "get", "../me")
    assert "404" in operator.refused("inbox", "get", "count?x=")


@pytest.fixture
def parked(server):
    """A task whose run has asked a person something: the operator, the item and the task."""
    asks = workflow(
        "ASK",
        type="TRIGGERED",
        trigger="inbox:*",
        input_tools=[
            {"variable": "answer", "tool": "ask_human", "parameters": {"question": "Which?"}}
        ],
    )
    with Operator(server.tenant(asks)) as operator:
        [task] = operator.post("/inbox", title="Ship it", body="Order A-17")["tasks"]
        [item] = operator.items("run_needs_human")
        yield operator, item["id"], task["reference"]


def settled(operator, task):
    def read():
        detail = operator.json("task", "get", task)
        return detail["status"] != "RUNNING" and detail

    return eventually(read)


def test_an_answer_resumes_the_run_leaves_a_receipt_and_cannot_be_given_twice(parked):
    operator, item, task = parked
    assert "409" in operator.refused("inbox", "resolve", item)

    acted = operator.json("inbox", "act", item, "--action", "answer", "--input", "Leeds")

    assert "Leeds" in operator.run("run", "get", settled(operator, task)["run_id"], "--steps")
    assert operator.json("inbox", "get", item)["payload"]["receipt"] == acted["receipt"]
    assert "inbox_acted" in operator.run("task", "events", task)
    assert "already acted on" in operator.refused("inbox", "act", item, "--action", "dismiss")


@pytest.mark.parametrize(("action", "mine"), [("take_over", 1), ("dismiss", 0)])
def test_taking_over_or_dismissing_cancels_the_task(parked, action, mine):
    operator, item, task = parked

    assert "is resolved" in operator.run("inbox", "act", item, "--action", action)

    assert settled(operator, task)["status"] == "CANCELLED"
    assert (
        len(operator.json("task", "list", "--assigned-to", operator.tenant.emails["owner"])) == mine
    )


def test_a_waitpoint_is_not_decided_by_acting(operator):
    operator.ask()

    assert "409" in operator.refused("inbox", "act", operator.card()["id"], "--action", "dismiss")
