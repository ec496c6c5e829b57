import asyncio

import pytest
from agents import Agent, OpenAIChatCompletionsModel, RunConfig, RunContextWrapper, function_tool
from openai import AsyncOpenAI

from signalbox import Signalbox
from signalbox.adapters.openai_agents import Approvals
from tests.support.desk import in_background
from tests.support.scripted_model import API_KEY, Call, Reply, call, say

NO_TRACING = RunConfig(tracing_disabled=True)


@function_tool(needs_approval=True)
def refund(context: RunContextWrapper[list], amount: int) -> str:
    context.context.append(amount)
    if amount == 5:
        raise ConnectionError("The bank is closed.")
    return "Refunded."


@pytest.fixture
def agent(model):
    provider = AsyncOpenAI(base_url=f"{model.url}/v1", api_key=API_KEY)
    return Agent(
        name="refunds", model=OpenAIChatCompletionsModel("scripted", provider), tools=[refund]
    )


def test_an_approved_call_runs_and_a_reason_reaches_the_model(desk, box, model, agent):
    model.script(call("refund", amount=40) + call("refund", amount=900), say("Finished."))
    refunds = []
    run = Approvals(box).run(agent, "Refund me.", context=refunds, run_config=NO_TRACING)
    running = in_background(asyncio.run, run)
    cards = {c["payload"]["arguments"]["amount"]: c for c in desk.items("waitpoint", 2)}

    edit = ("waitpoint", "approve", cards[40]["source_id"], "--yes", "--arguments", '{"amount": 1}')
    assert "edit" in desk.refused(*edit)
    desk.approve(cards[40])
    desk.reject(cards[900], "Over the limit.")

    assert running.result().final_output == "Finished."
    assert refunds == [40]
    assert "Over the limit." in "\n".join(model.requests[-1].tool_results)


def test_broken_arguments_are_shown_as_sent_and_a_failing_server_denies(service, model, agent):
    service.respond = lambda request: (500, {})
    model.script(Reply(calls=(Call("refund", '{"amount": 4'),)), say("Finished."))
    approvals, refunds = Approvals(Signalbox(service.url, "key", patience=0)), []

    in_background(
        approvals.run_sync, agent, "Refund me.", context=refunds, run_config=NO_TRACING
    ).result()

    assert service.requests[0].json["arguments"] == {"input": '{"amount": 4'}
    assert refunds == []
    assert "No decision could be obtained" in model.requests[-1].tool_results[0]


def test_each_card_says_how_its_own_call_went_and_a_repeat_raises_none(desk, box, model, agent):
    too_much = call("refund", amount=900)
    model.script(
        call("refund", amount=40), too_much, too_much, call("refund", amount=5), say("Finished.")
    )
    running = in_background(
        Approvals(box).run_sync, agent, "Refund me.", context=[], run_config=NO_TRACING
    )
    desk.approve(succeeding := desk.card(running))
    desk.reject(desk.card(running), "Over the limit.")
    desk.approve(failing := desk.card(running))

    running.result()
    assert failing["payload"]["arguments"] == {"amount": 5}
    assert [desk.outcome_of(card)["ok"] for card in (succeeding, failing)] == [True, False]
