"""System tools that park their run."""

from feed.models import Item
from tests.support.scripted_model import call, say
from tests.support.tenants import workflow


def test_approving_by_tool_returns_once_the_task_has_settled(agent, run, model, api, work):
    fix = workflow("FIX", "Fixed.", type="TRIGGERED")
    agent(fix, tools=["update_inbox_task"])
    entry = api.post("/inbox", {"title": "Slow", "body": "It was.", "routingType": "TOOL_UPDATE"})
    task = api.post(f"/inbox/{entry.json()['id']}/tasks", {"workflowCode": "FIX"}).json()
    work()
    model.script(
        call("update_inbox_task", inbox_task_reference=task["reference"], status="RUNNING"),
        say("Approved."),
    )
    assert run().response == "Approved."
    assert "Status: COMPLETED.\n\nFixed." in model.requests[1].tool_results[0]


def test_a_persons_answer_is_the_result_of_asking(agent, run, model, api_as, owner, work):
    agent(tools=["ask_human"])
    model.script(call("ask_human", question="Which size?"), say("Ordered."))
    assert run().status == "AwaitingInput"
    api_as(owner).post(
        f"/api/v1/inbox/{Item.objects.get().id}/act", {"action": "answer", "input": "Large"}
    )
    work()
    assert "Large" in model.requests[1].tool_results[0]
