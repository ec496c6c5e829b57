"""A public brain, unchanged but for its learning mode, goes round the whole loop."""

import pytest

from accounts.actor import Actor
from brains import Folder
from engine.runs.evals import start_eval
from inbox.models import Entry, Task
from tests.support.agents import Agent
from tests.support.brain_files import STARTER, edited, needs_starter
from tests.support.scripted_model import call, say
from workflows.queries.releases import live_definition

pytestmark = needs_starter


@pytest.mark.parametrize(("mode", "status"), [("high", "COMPLETED"), ("low", "AWAITING_APPROVAL")])
def test_a_findings_task_runs_by_itself_only_at_a_high_learning_mode(
    deploy, brain, owner, model, work, mode, status
):
    files = dict(Folder(STARTER))
    files = edited("brain-compose.yml", "learning-mode: high", f"learning-mode: {mode}", files)
    deploy(files, model.variables)
    model.script(say("I have no idea."))
    chat = Agent(brain, message="How do we invoice?").run
    work()
    chat.refresh_from_db()
    assert chat.status == "Completed"

    def judge(request):
        if request.turn == 0:
            finding = {"title": "No invoicing skill", "body": "Invoice on the first."}
            return call("create_inbox_entry", **finding, routing_type="EVAL", status="PROCESSED")
        if request.turn > 1:
            return say("Graded.")
        entry = {"inbox_entry_reference": request.tool_results[0].split("'")[1]}
        return call("add_inbox_task", **entry, workflow_code="WF-UPDATE-SKILL") + call(
            "set_run_grading", **entry, run_reference=chat.reference, grading="42"
        )

    skill = {"title": "Invoicing", "description": "When to invoice.", "content": "On the first."}
    model.script(judge, when=f"Evaluate run {chat.reference}")
    model.script(
        call("create_skill", skillbook_code="BUS", category_title="Finance", **skill), say("Added.")
    )
    start_eval(actor=Actor.of_member(owner, brain), run=chat)
    work()

    chat.refresh_from_db()
    assert (chat.grading, chat.grading_entry_reference) == (42, Entry.objects.get().reference)
    assert Task.objects.get().status == status
    assert ("BUS401" in live_definition(brain).skills) is (mode == "high")
