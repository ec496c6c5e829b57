"""A run is graded, its finding is approved in the browser, and the grade reaches the chart."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import open_card
from tests.support.runs import ANTHROPIC, OPENAI
from tests.support.scripted_model import call, say
from tests.support.server import eventually
from tests.support.tenants import workflow

pytestmark = pytest.mark.browser

FINDING = "The reply gave no delivery date"
FILES = (
    workflow("WF-ANSWER", "Be kind.", model=ANTHROPIC)
    | workflow(
        "WF-EVAL",
        "Judge run {{run.reference}}.\n\n{{run.telemetry}}",
        model=OPENAI,
        type="TRIGGERED",
        trigger="workflowrun:complete",
        trigger_mode="automatic",
        grades="WF-ANSWER",
        tools=["create_inbox_entry", "add_inbox_task", "set_run_grading"],
    )
    | workflow(
        "WF-FIX",
        "Mend this: {{inboxEntry.body}}\nThe approver says: {{task.expertOpinion}}",
        model=OPENAI,
        type="TRIGGERED",
        tools=["list_users"],
    )
)


def judge(request):
    if request.turn == 0:
        return call(
            "create_inbox_entry", title=FINDING, body="It said **soon**.", routing_type="EVAL"
        )
    if request.turn > 1:
        return say("Graded 42.")
    run = re.search(r"Judge run (\w{8})", request.text)[1]
    entry = {"inbox_entry_reference": re.search(r"'(\w{8})'", request.tool_results[0])[1]}
    fix = call("add_inbox_task", **entry, workflow_code="WF-FIX", instructions="Ask for dates")
    return fix + call("set_run_grading", **entry, run_reference=run, grading=42)


def test_a_finding_is_assigned_edited_approved_and_run_and_its_grade_is_charted(
    server, visit, model
):
    model.script(say("It will come soon."), when="Be kind.")
    model.script(judge, when="Judge run")
    model.script(say("Replies now give a date."), when="Mend this")
    tenant = server.tenant(FILES, model.variables, members={"assignee": "MEMBER"})

    with tenant.http() as api:
        api.post("/workflows/WF-ANSWER/run/async", json={"inputMessage": "When will it come?"})
        eventually(lambda: api.get("/inbox/tasks?status=AWAITING_APPROVAL").json())
        eventually(lambda: {run["status"] for run in api.get("/runs").json()} == {"Completed"})

        operator = visit(tenant, "/console/approvals/")
        open_card(operator.locator("[data-row]"))
        operator.locator("summary", has_text="Assign").click()
        operator.get_by_label("Assign to").select_option(tenant.emails["assignee"])
        operator.get_by_role("button", name="Assign it").click()
        eventually(lambda: api.get("/inbox/tasks").json()[0]["assignedTo"])

        assignee = visit(tenant, "/console/approvals/?who=mine", as_="assignee")
        open_card(assignee.locator("[data-row]"))
        card = assignee.locator("[data-pane]")
        for shown in (FINDING, "It said soon.", "WF-FIX", "list_users"):
            expect(card).to_contain_text(shown)
        card.locator("summary", has_text="Edit the instructions").click()
        card.get_by_label("Instructions").fill("Always give a date")
        card.get_by_label("Note").fill("Agreed")
        card.get_by_role("button", name="Approve").click()
        expect(assignee.locator(".outcome")).to_contain_text("Replies now give a date.")

        [task] = api.get("/inbox/tasks").json()
    assert (task["status"], task["decidedBy"]) == ("COMPLETED", tenant.emails["assignee"])
    for told in ("Always give a date", "It said **soon**.", "The approver says: Agreed"):
        assert told in model.requests[-1].text

    operator.goto("/console/runs/")
    expect(operator.locator(".grade.red")).to_have_text("42")
    operator.locator(".grade.red").click()
    expect(operator.get_by_role("heading", name=FINDING)).to_be_visible()

    operator.goto("/console/workflows/WF-ANSWER/grading/")
    expect(operator.get_by_text("1 of 1 runs graded")).to_be_visible()
    plotted = operator.evaluate("Chart.getChart('grade-chart').data.datasets[0].data.map(d => d.y)")
    assert [average for average in plotted if average is not None] == [42]
