"""The brain that people copy, and the one in the manual, do what they say."""

import re

import pytest

from accounts.actor import Actor
from engine.decisions import approve
from engine.tasks import approve_task
from feed.models import Item
from inbox.operations.entries import file_entry
from tests.support.agents import Agent
from tests.support.brain_files import ROOT, example
from tests.support.scripted_model import call, say
from workflows.models import Release, WorkflowChange
from workflows.queries.releases import live_definition


@pytest.fixture
def approve_finding(deploy, brain, owner, work):
    deploy(example())
    actor = Actor.of_member(owner, brain)

    def decide(routing_type, title, **decision):
        entry = file_entry(actor=actor, title=title, body="Seen twice.", routing_type=routing_type)
        work()
        task = entry.tasks.get()
        assert task.status == "AWAITING_APPROVAL"
        approve_task(actor=actor, task=task, **decision)
        work()
        task.refresh_from_db()
        assert (task.status, task.reason) == ("COMPLETED", "")
        return task

    return decide


def test_an_approved_rule_is_added_to_the_skill_and_traced_to_its_finding(
    approve_finding, brain, owner
):
    approve_finding("SKILL_UPDATE", "Use the customer's name.")
    task = approve_finding("SKILL_UPDATE", "Be shorter", action="Use under {{100}} words.")
    rules = "- Use the customer's name.\n- Use under {{100}} words.\n\n## Before you send"
    assert rules in live_definition(brain).skills["SUP101"].body
    release = Release.objects.get(number=3)
    assert (release.run, release.approver) == (task.run, owner.email)
    assert (release.task_reference, release.entry_reference) == (
        task.reference,
        task.entry.reference,
    )
    assert WorkflowChange.objects.get(release=release).workflow.code == "WF-SUPPORT"


def test_an_approved_lesson_joins_the_blueprint(approve_finding, brain):
    approve_finding("MEMORY_UPDATE", "Gift cards never expire", note="Checked with finance.")
    lesson = Agent(brain, "WF-SUPPORT").call("get_blueprint_entry", title="Gift cards never expire")
    assert lesson.endswith("Seen twice.\n\nThe approver added: Checked with finance.")


def test_an_approved_warning_reaches_the_feed(approve_finding):
    approve_finding("SYSTEM_CHANGE", "The order API times out")
    assert Item.objects.get(kind="message").title == "The order API times out"


def test_the_manuals_smallest_brain_runs(deploy, brain, work):
    manual = (ROOT / "docs" / "how-to" / "deploy-a-brain.md").read_text()
    manifest, hello = re.findall(r"```(?:yaml|markdown)\n(.*?)```", manual, re.DOTALL)[:2]
    deploy({"brain-compose.yml": manifest, "workflows/hello.md": hello})
    run = Agent(brain, "WF-HELLO", variables={"name": "Ada"}).run
    work()
    run.refresh_from_db()
    assert run.response == "Hello, Ada."


def test_a_refund_is_offered_by_its_skill_and_made_only_once_approved(
    deploy, brain, owner, model, service, work
):
    deploy(example(), model.variables | {"SHOP_API_URL": service.url, "SHOP_API_KEY": "shop-key-1"})
    model.script(
        call("get_skill", code="SUP201"),
        call("issue_refund", order_number="10482", amount="£12.50", reason="Damaged."),
        say("Refunded."),
    )
    model.script(say("Nothing to grade."), when="Grade the support run")
    run = Agent(brain, "WF-SUPPORT", message="My vase is broken.").run
    work()
    assert ["issue_refund" in request.tools for request in model.requests] == [False, True]
    assert service.requests == []

    approve(actor=Actor.of_member(owner), source_id=run.requests.get().source_id)
    work()
    (refund,) = service.requests
    assert refund.json == {"order_number": "10482", "amount": 12.5, "reason": "Damaged."}
    assert refund.headers["Authorization"] == "Bearer shop-key-1"
    assert f'<run reference="{run.reference}">' in model.requests[-1].text
    assert "My vase is broken." in model.requests[-1].text
