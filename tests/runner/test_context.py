from datetime import UTC, datetime

import pytest

from accounts.actor import Actor
from brains.templates import render
from engine.tasks import approve_task
from inbox.operations.entries import file_entry
from inbox.operations.tasks import add_task
from runner.context import result_context, template_context
from tests.support.agents import Agent
from tests.support.brain_files import SMALL


def test_the_clock_is_given_in_utc_and_in_the_brains_zone(deploy, brain, monkeypatch):
    deploy(SMALL, {"TIMEZONE": "Pacific/Auckland"})
    context = template_context(Agent(brain).run)
    monkeypatch.setattr(
        "django.utils.timezone.now", lambda: datetime(2027, 1, 2, 13, 5, tzinfo=UTC)
    )
    clock = "{{now.utcDayOfWeek}} {{now.utcDate}} {{now.utcTime}}"
    assert render(clock, context) == "Saturday 2027-01-02 13:05"
    assert render(clock.replace("utc", "local"), context) == "Sunday 2027-01-03 02:05"


def test_skill_books_and_the_blueprint_can_be_walked(deploy, brain):
    deploy(SMALL)
    context = template_context(Agent(brain).run)
    books = (
        "{{#skillBooks}}{{skillBook.code}}{{#skillBook.categories}} {{category.title}}"
        " {{category.range}}{{#category.skills}} {{skill.code}}/{{skillBook.title}}"
        "{{/category.skills}}{{/skillBook.categories}}{{/skillBooks}}"
    )
    assert render(books, context) == "HLP Orders 200-299 Replies 100-199 HLP101/Help"
    memory = (
        "{{blueprint.name}}{{#blueprint.categories}} {{category.name}}{{#category.entries}}"
        " [{{entry.title}} v{{entry.version}}]{{/category.entries}}{{/blueprint.categories}}"
        "{{#blueprint.entries}} {{entry.category}}{{/blueprint.entries}}"
    )
    assert render(memory, context) == "Shop Facts [Opening hours v1] Lessons Facts"
    each = "{{#blueprints}}{{blueprint.name}}:{{#blueprint.categories}} {{name}}"
    assert (
        render(each + "{{/blueprint.categories}}{{/blueprints}}", context) == "Shop: Facts Lessons"
    )


def test_scopes_that_a_run_lacks_are_blank_and_unused_ones_cost_nothing(
    deploy, brain, django_assert_num_queries
):
    deploy(SMALL)
    run = Agent(brain, variables={"Topic": "gifts"}).run
    with django_assert_num_queries(0):
        text = "{{input.topic}}{{task.action}}{{run.reference}}{{entity.name}}"
        assert render(text, template_context(run)) == "gifts"


def test_a_task_run_sees_its_entry_its_task_and_their_siblings(deploy, brain, owner, work):
    deploy(SMALL)
    actor = Actor.of_member(owner, brain)
    entry = file_entry(actor=actor, title="Late parcel", body="Day {{now.utcDate}}")
    add_task(actor=actor, entry=entry, action="Phone them")
    task = add_task(actor=actor, entry=entry, workflow_code="WF-SORT", action="Sort it")
    work()
    run = approve_task(actor=actor, task=task).run
    text = "{{inboxEntry.body}} {{task.action}}:{{#inboxTasks}} {{action}}{{/inboxTasks}}"
    assert render(text, template_context(run)) == "Day {{now.utcDate}} Sort it: Phone them Sort it"


@pytest.mark.parametrize(
    ("reply", "failed", "template", "expected"),
    [
        ('{"total": 10.50, "ok": true}', False, "{{result.total}} {{result.ok}}", "10.50 true"),
        ('{"a": {"b": ["é", 1]}}', False, "{{result.a}}|{{result.a.b}}", '{"b": ["é", 1]}|'),
        ("[1, 2]", False, "{{result.result}}{{result.error}}", "[1, 2]"),
        ("Gateway down", True, "{{result.error}}", "Gateway down"),
        ('{"error": "No such order"}', True, "{{result.error}}", "No such order"),
    ],
)
def test_a_tools_reply_is_a_flat_scope(reply, failed, template, expected):
    assert render(template, {"result": result_context(reply, failed=failed)}) == expected
