"""The example agents, run as they stand against a real server and a scripted model."""

import os
import re
import subprocess
import sys

import pytest

from tests.support.command_line import Operator, in_background
from tests.support.scripted_model import call, say, turns
from tests.support.server import ROOT, eventually
from tests.support.tenants import workflow

JUDGE = workflow(
    "JUDGE",
    "You are judging run {{run.reference}}.\n\n{{run.telemetry}}",
    type="TRIGGERED",
    trigger="workflowrun:complete",
    trigger_mode="automatic",
    model="anthropic/claude-sonnet-4-6",
    tools=["set_run_grading"],
)


def judge(request):
    if request.tool_results:
        return say("Graded.")
    reference = re.search(r"judging run (\w+)", request.text)[1]
    saw_the_refund = "Refunded 40 on A-17." in request.text
    return call("set_run_grading", run_reference=reference, grading=90 if saw_the_refund else 0)


@pytest.fixture
def operator(server, model):
    model.script(turns(call("refund", order="A-17", amount=40), say("Your refund is on its way.")))
    model.script(judge, when="You are judging")
    with Operator(server.tenant(JUDGE, model.variables)) as made:
        yield made


def run_and_approve(example, operator, model):
    environment = {
        "PATH": os.environ["PATH"],
        "PYTHONPATH": str(ROOT / "client"),
        "SIGNALBOX_URL": operator.tenant.url,
        "SIGNALBOX_TOKEN": operator.tenant.key,
        "LANGSMITH_TRACING": "false",
        **model.variables,
    }
    words = [sys.executable, ROOT / "examples" / "agents" / example]
    with subprocess.Popen(words, env=environment, stdout=subprocess.PIPE, text=True) as agent:
        try:
            finishing = in_background(agent.communicate)
            card = operator.card(finishing)
            assert card["payload"]["arguments"] == {"order": "A-17", "amount": 40}
            assert len(model.requests) == 1
            operator.approve(card)
            assert finishing.result()[0] == "Your refund is on its way.\n"
        finally:
            agent.kill()
    assert model.requests[1].tool_results == ["Refunded 40 on A-17."]
    return card


@pytest.mark.parametrize("example", ["with_pydantic_ai.py", "with_langgraph.py"])
def test_an_outside_agent_waits_for_approval_is_graded_and_reaches_the_chart(
    operator, model, example
):
    card = run_and_approve(example, operator, model)

    points = eventually(
        lambda: operator.agent.get("/workflows/refunds/grading").json().get("points")
    )

    assert [(point["average"], point["graded"], point["runs"]) for point in points] == [(90, 1, 1)]
    [row] = operator.json("run", "list", "--workflow", "refunds")
    run = operator.json("run", "get", row["reference"], "--steps")
    assert (run["status"], run["response"]) == ("Completed", "Your refund is on its way.")
    assert [step["role"] for step in run["steps"]] == ["user", "assistant", "tool", "assistant"]
    assert operator.json("inbox", "get", card["id"])["payload"]["run_id"] == run["id"]
    assert operator.json("inbox", "list", "--kind", "failed_run") == []


@pytest.mark.soak
def test_the_openai_agents_example_waits_for_approval(operator, model):
    assert run_and_approve("with_openai_agents.py", operator, model)["payload"]["editable"] is False
