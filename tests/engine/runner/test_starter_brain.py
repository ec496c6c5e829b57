"""A public brain, unchanged but for its learning mode, goes round the whole learning loop."""

import re

import pytest

from inbox.models import Task
from tests.support.brain_files import STARTER, edited, needs_starter
from tests.support.runs import read_stream
from tests.support.scripted_model import call, say, turns
from workflows.format import Folder
from workflows.models import Step


def judge(request):
    if request.turn == 0:
        finding = {"title": "Vague", "body": "Cite the skill.", "routing_type": "EVAL"}
        return call("create_inbox_entry", **finding, status="PROCESSED")
    if request.turn > 1:
        return "Graded."
    subject = re.search(r"`set_run_grading`\): (\w{8})", request.text)[1]
    entry = re.search(r"'(\w{8})'", request.tool_results[0])[1]
    return call(
        "set_run_grading", run_reference=subject, grading="42", inbox_entry_reference=entry
    ) + call("add_inbox_task", inbox_entry_reference=entry, workflow_code="WF-UPDATE-SKILL")


@needs_starter
@pytest.mark.parametrize(("mode", "status"), [("high", "COMPLETED"), ("low", "AWAITING_APPROVAL")])
def test_a_graded_chat_leads_to_a_task_that_runs_or_waits(deploy, api, work, model, mode, status):
    files = dict(Folder(STARTER))
    deploy(edited("brain-compose.yml", "mode: high", f"mode: {mode}", files), model.variables)
    chatting = turns(
        call("get_skill", code="BRA203") + call("ask_question", query="Who are we?"),
        say("We are a firm."),
    )
    model.script(chatting, when="Tell me about us")
    model.script(say("A firm."), when="## query")
    model.script(judge, when="You are evaluating a single completed workflow run")
    model.script(turns(call("list_schema_files"), say("Nothing to change.")))

    response = api.post("/workflows/WF-CHAT/run/sync", {"inputMessage": "Tell me about us"})
    work()
    run = read_stream(response)[0]["runId"]
    assert api.post(f"/runs/{run}/complete").status_code == 200
    assert api.post(f"/runs/{run}/eval").status_code == 202
    work()

    graded, task = api.get(f"/runs/{run}").json(), Task.objects.get()
    assert (graded["response"], graded["grading"]) == ("We are a firm.", 42)
    assert graded["inboxEntryReference"] == task.entry.reference
    assert task.status == status
    assert "update_schema_file" in model.requests[2].tools.keys() - model.requests[0].tools.keys()
    assert not Step.objects.filter(is_error=True).exists()
