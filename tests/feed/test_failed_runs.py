"""Failures share cards, and can be retried."""

import uuid

import pytest

from accounts.actor import Actor
from engine.runs.recording import record_run
from feed.failures import fingerprint
from feed.operations.channels import add_channel
from inbox.models import Task
from inbox.operations.tasks import retry_task
from tests.support.feeds import refusal
from tests.support.runs import OPENAI, start
from tests.support.tenants import workflow
from workflows.models import Run


def test_one_outage_is_one_card_and_one_notification(brain, owner, manager, service, work):
    add_channel(actor=Actor.of_member(owner), kind="webhook", address=service.url)

    def fail(error):
        record_run(actor=Actor.system(brain), workflow_code="BOT", status="Failed", error=error)

    for number in range(200):
        fail(f"Upstream timed out (request {uuid.UUID(int=7**number % 2**128)})")
        if number % 50 == 0:
            work()
    work()
    assert len(service.requests) == 1
    fail("The card was declined")

    assert [(row["kind"], row["count"]) for row in manager.rows()] == [
        *[("failed_run", 1), ("failed_run", 200)]
    ]
    assert "no action" in refusal(manager.act(manager.rows()[0]["id"], "retry"), 409)


@pytest.mark.parametrize(
    ("one", "other", "are_alike"),
    [
        ("Overloaded, request_id=req_abcXYZ", "Overloaded, request_id=req_qrsTUV", True),
        ("Request 7 failed", "Request 404 failed", True),
        (
            "Timed out after 30.1s at 2027-01-02T10:00",
            "Timed out after 9s at 2027-01-03T11:30",
            True,
        ),
        ("Lost [9f3a21c4]", "Lost [deadbeef]", True),
        ("The shop answered 429", "The shop answered 500", False),
        ("Exit code 1", "Exit code 2", False),
        ("No such order", "No such customer", False),
    ],
)
def test_errors_are_alike_when_only_their_particulars_differ(one, other, are_alike):
    assert (fingerprint(one) == fingerprint(other)) is are_alike


def test_retrying_a_task_adds_one_and_keeps_the_first_decision(
    manager, colleague, waiting_task, work
):
    manager.approve(waiting_task(model=OPENAI))  # It has no API key.
    work()
    card = colleague.only(kind="failed_run")
    assert "OPENAI_API_KEY" in card["body_md"]

    receipt = colleague.act(card["id"], "retry").json()["receipt"]
    work()

    first, second = Task.objects.order_by("created_at")
    assert (first.status, first.decided_by, first.action) == ("FAILED", manager.email, "Soften it")
    assert (second.status, second.reference) == ("AWAITING_APPROVAL", receipt["task_reference"])
    assert "already acted on" in refusal(manager.act(card["id"], "retry"), 409)


def test_a_retried_run_that_fails_again_brings_its_card_back(
    api, deploy, manager, feed_of, member, work
):
    deploy(workflow("WF", model=OPENAI))
    start(api, inputMessage="Hello", variables={"plan": "gold"})
    work()
    item = manager.only()["id"]
    assert feed_of(member("MEMBER")).act(item, "retry").status_code == 403

    again = Run.objects.get(id=manager.act(item, "retry").json()["receipt"]["new_run_id"])
    assert manager.badge() == 0
    work()

    assert (again.input, again.variables) == ("Hello", {"plan": "gold"})
    card = manager.only(state="unread")
    assert (card["id"], card["count"], card["source_id"]) == (item, 2, str(again.id))


def test_retry_all_repeats_each_run_since_the_card_was_last_closed(api, deploy, manager, work):
    deploy(workflow("WF", model=OPENAI))

    def fail(message):
        start(api, inputMessage=message)
        work()
        return manager.only()

    manager.mark(fail("dealt with")["id"], "resolved")
    assert [action["id"] for action in fail("one")["actions"]] == ["retry"]

    receipt = manager.act(fail("two")["id"], "retry_all").json()["receipt"]

    assert receipt["retried"] == 2
    assert sorted(Run.objects.filter(status="Queued").values_list("input")) == [("one",), ("two",)]


def test_retry_all_passes_over_a_task_that_was_already_retried(manager, owner, waiting_task, work):
    for _ in range(2):
        manager.approve(waiting_task(model=OPENAI))
        work()
    retry_task(actor=Actor.of_member(owner), task=Task.objects.earliest("created_at"))

    acted = manager.act(manager.only(kind="failed_run")["id"], "retry_all")

    assert acted.json()["receipt"]["retried"] == 1
    assert Task.objects.exclude(retry_of=None).count() == 2


def test_a_retry_sent_twice_does_not_retry_the_next_failure(api, deploy, manager, work):
    deploy(workflow("WF", model=OPENAI))
    for message in "ab":
        start(api, inputMessage=message)
    work()
    item = manager.only()

    answers = [manager.act(item["id"], "retry", source_id=item["source_id"]) for _ in range(2)]

    assert [each.status_code for each in answers] == [200, 409]
    assert Run.objects.filter(status="Queued").count() == 1


def test_a_card_stays_open_until_every_failure_on_it_has_been_retried(
    api, deploy, manager, work, monkeypatch
):
    for module in ("feed.operations.items", "engine.feed.retrying"):
        monkeypatch.setattr(f"{module}.SOURCES_KEPT", 2)
    deploy(workflow("WF", model=OPENAI))
    for message in "abcdef":
        start(api, inputMessage=message)
    work()
    item = manager.only()["id"]

    actions = ("retry", "retry_all", "retry_all", "retry")
    answers = [manager.act(item, action).json() for action in actions]

    assert [each["receipt"].get("left") for each in answers] == [5, 3, 1, None]
    assert [each["state"] == "resolved" for each in answers] == [False, False, False, True]
    again = Run.objects.filter(status="Queued").values_list("input", flat=True)
    assert sorted(again) == list("abcdef")
