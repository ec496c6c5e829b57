"""Tools that are declared with `requires-approval: true`."""

import pytest

from approvals.models import ApprovalRequest
from feed.models import Item
from tests.support.declarations import connector, tool
from tests.support.runs import steps
from tests.support.scripted_model import call, say
from tests.support.tenants import workflow
from tests.support.work import sweep


@pytest.fixture
def decide(api_as, owner, work):
    def decide_waitpoint(verb, **body):
        waitpoint = ApprovalRequest.objects.get(status="PENDING")
        response = api_as(owner).post(f"/api/v1/waitpoints/{waitpoint.id}/{verb}", body)
        assert response.status_code == 200, response.content
        work()

    return decide_waitpoint


@pytest.fixture
def refund(agent, service):
    amount = {"name": "amount", "type": "int"}
    declared = tool("refund", amount, api={"path": service.url}, requires_approval=True)
    agent(declared, tools=["refund", "list_users"])


def test_the_run_parks_and_then_sends_exactly_what_was_shown(refund, run, model, service, decide):
    model.script(call("refund", amount="$10.00", sly=1) + call("list_users"), say("Refunded."))
    parked = run()
    sweep("close idle chats")
    execution = parked.execution
    assert (parked.status, execution.worker, execution.expires_at) == ("AwaitingInput", None, None)
    assert (ApprovalRequest.objects.get().arguments, service.requests) == ({"amount": 10}, [])

    decide("approve")
    parked.refresh_from_db()
    assert [request.json for request in service.requests] == [{"amount": 10}]
    assert [step.tool_name for step in steps(parked, "tool")] == ["refund", "list_users"]
    assert parked.response == "Refunded."


def test_an_edit_is_what_runs_and_the_model_hears_of_it(refund, run, model, service, decide):
    model.script(call("refund", amount=1000), say("Refunded less."))
    done = run()
    decide("approve", arguments={"amount": 25})
    assert service.requests[0].json == steps(done, "tool")[0].arguments == {"amount": 25}
    assert "25" in model.requests[1].tool_results[0]


def test_a_rejections_reason_reaches_the_model(refund, run, model, service, decide):
    model.script(call("refund", amount=9), call("refund", amount=9), say("I can't."))
    run()
    decide("reject", reason="Out of warranty")
    assert ["Out of warranty" in each for each in model.requests[2].tool_results] == [True, True]
    assert (service.requests, Item.objects.count()) == ([], 1)


def test_one_approval_covers_one_call(refund, run, model, service, decide):
    model.script(call("refund", amount=9) + call("refund", amount=9), say("Twice."))
    run()
    decide("approve")
    assert len(service.requests) == 1
    decide("approve")
    assert len({request.headers["Idempotency-Key"] for request in service.requests}) == 2


def test_an_approved_input_tool_may_park_again_on_a_child_run(agent, run, decide):
    child = workflow("CHILD", "Sent {{input.text}}", type="TOOL")
    send = tool("send", "text", workflow={"code": "CHILD"}, requires_approval=True)
    wanted = {"variable": "sent", "tool": "send", "parameters": {"text": "draft"}}
    agent(child | send, model="none", input_tools=[wanted])
    parent = run()
    assert not parent.children.exists()
    decide("approve", arguments={"text": "final"})
    parent.refresh_from_db()
    assert parent.status == "Completed"
    assert steps(parent, "tool")[0].content.endswith("Sent final")


def test_the_approver_sees_the_fixed_and_bound_values_but_no_secret(agent, run, model, service):
    parameters = [
        {"name": "currency", "value": "GBP"},
        {"name": "payee", "input": "payee"},
        {"name": "pass", "secret": "SHOP"},
    ]
    declared = tool("refund", *parameters, api={"path": service.url}, requires_approval=True)
    agent(declared, tools=["refund"], variables={"SHOP": "hunter2"})
    model.script(call("refund"))
    run(variables={"payee": "ann\u202e"})

    shown = Item.objects.get().body
    assert '"currency": "GBP"' in shown
    assert '"payee": "ann\\u202e"' in shown
    assert "hunter2" not in shown


def test_the_approver_sees_both_a_field_and_a_connectors_header_of_the_same_name(
    agent, run, model, service
):
    default = {"name": "account", "header": "X-Account", "value": "sandbox"}
    till = connector("till", url=service.url, auth_type="none", request_defaults=[default])
    api = {"connector": "till", "path": "/refunds"}
    refund = tool("refund", {"name": "account", "value": "live"}, api=api, requires_approval=True)
    agent(till | refund, tools=["refund"])
    model.script(call("refund"))
    run()

    shown = Item.objects.get().body
    assert '"account": "live"' in shown
    assert '"X-Account header": "sandbox"' in shown
