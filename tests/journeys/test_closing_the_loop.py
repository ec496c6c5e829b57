"""On a public brain: a fix is approved, turns out to hurt, and is rolled back from its alert."""

import re

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from accounts.models import Brain
from brains import Folder
from tests.support.brain_files import STARTER, edited, needs_starter
from tests.support.browser import open_card
from tests.support.graded import around, days_ago, graded_runs
from tests.support.scripted_model import call, say
from tests.support.server import eventually

pytestmark = [pytest.mark.browser, needs_starter]

QUESTION = "How do I write a brain?"
SKILL, SKILL_PATH = "BRA101", "skills/telos-brain/concepts/BRA101-telos-brain-core-concepts.md"
BAD_ADVICE = "Never give an example."


def add_grades(organisation, mean, count, days):
    brain = Brain.objects.get(organisation__slug=organisation)
    start = days_ago(days) if days else timezone.now()
    graded_runs(brain, "WF-CHAT", around(mean, count, deviation=5), start=start)


def chat(request):
    return say("Like so.") if request.turn else call("get_skill", code=SKILL)


def judge(request):
    if request.turn == 0:
        finding = {"title": "Answers are too long", "body": "Drop the examples."}
        return call("create_inbox_entry", **finding, routing_type="EVAL", status="PROCESSED")
    if request.turn > 1:
        return say("Graded.")
    run = re.search(r"Evaluate run (\w{8})", request.text)[1]
    entry = {"inbox_entry_reference": request.tool_results[0].split("'")[1]}
    fix = call("add_inbox_task", **entry, workflow_code="WF-UPDATE-SKILL", instructions="Trim it")
    return fix + call("set_run_grading", **entry, run_reference=run, grading="45")


def test_a_change_that_hurts_is_marked_raises_one_alert_and_is_rolled_back(server, visit, model):
    files = dict(Folder(STARTER))
    files = edited("brain-compose.yml", "learning-mode: high", "learning-mode: low", files)
    last_line = files[SKILL_PATH].strip().splitlines()[-1]
    edit = {"str_replace_old": last_line, "str_replace_new": f"{last_line}\n\n{BAD_ADVICE}"}
    model.script(chat)
    model.script(judge, when="Evaluate run ")
    model.script(
        call("update_schema_file", path=SKILL_PATH, **edit), say("Trimmed."), when="Trim it"
    )
    tenant = server.tenant(files, model.variables)

    def add(**grades):
        server.call(f"{__name__}.add_grades", organisation=tenant.organisation, **grades)

    def skill_seen_by_a_new_run(api):
        queued = api.post("/workflows/WF-CHAT/run/async", json={"inputMessage": QUESTION}).json()
        eventually(lambda: api.get(f"/runs/{queued['runId']}").json()["status"] == "Completed")
        return queued["reference"], model.requests[-1].tool_results[0]

    with tenant.http() as api, tenant.http(tenant.tokens["owner"]) as person:
        add(mean=78, count=80, days=3)
        run, skill_at_first = skill_seen_by_a_new_run(api)
        page = visit(tenant, f"/console/runs/{run}/")
        page.get_by_role("button", name="Run eval").click()
        eventually(lambda: api.get("/inbox/tasks?status=AWAITING_APPROVAL").json())
        assert eventually(lambda: api.get(f"/runs/{run}").json()["band"]) == "red"

        page.goto("/console/approvals/")
        open_card(page.locator("[data-row]"))
        page.get_by_role("button", name="Approve").click()
        expect(page.locator(".outcome")).to_contain_text("Trimmed.")
        assert BAD_ADVICE in skill_seen_by_a_new_run(api)[1]

        add(mean=45, count=30, days=0)
        eventually(lambda: person.get("/api/v1/inbox?kind=message").json()["rows"])
        page.goto("/console/workflows/WF-CHAT/grading/")
        expect(page.locator("#changes")).to_contain_text(re.compile("worse", re.IGNORECASE))
        [change] = api.get("/workflows/WF-CHAT/grading").json()["changes"]
        assert (change["verdict"], change["countBefore"], change["countAfter"]) == ("worse", 81, 30)

        page.goto("/console/feed/")
        open_card(page.locator("[data-row]", has_text="WF-CHAT has dropped"))
        page.get_by_role("button", name="Roll back").click()
        expect(page.locator(".outcome")).to_contain_text("Rolled back")

        assert len(person.get("/api/v1/inbox?kind=message").json()["rows"]) == 1
        assert skill_seen_by_a_new_run(api)[1] == skill_at_first
