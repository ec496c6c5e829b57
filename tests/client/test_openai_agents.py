import asyncio
from contextlib import suppress

import pytest
from agents import (
    Agent,
    AgentsException,
    OpenAIChatCompletionsModel,
    RunConfig,
    RunContextWrapper,
    RunHooks,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolOutputGuardrail,
    function_tool,
)
from openai import AsyncOpenAI

from signalbox import Signalbox
from signalbox.adapters.openai_agents import Approvals
from tests.support.command_line import in_background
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


def test_an_approved_call_runs_and_a_reason_reaches_the_model(operator, box, model, agent):
    model.script(call("refund", amount=40) + call("refund", amount=900), say("Finished."))
    refunds = []
    run = Approvals(box).run(agent, "Refund me.", context=refunds, run_config=NO_TRACING)
    running = in_background(asyncio.run, run)
    cards = {c["payload"]["arguments"]["amount"]: c for c in operator.items("waitpoint", 2)}

    edit = ("waitpoint", "approve", cards[40]["source_id"], "--yes", "--arguments", '{"amount": 1}')
    assert "edit" in operator.refused(*edit)
    operator.approve(cards[40])
    operator.reject(cards[900], "Over the limit.")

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


def test_each_card_says_how_its_own_call_went_and_a_repeat_raises_none(operator, box, model, agent):
    too_much = call("refund", amount=900)
    model.script(
        call("refund", amount=40), too_much, too_much, call("refund", amount=5), say("Finished.")
    )
    running = in_background(
        Approvals(box).run_sync, agent, "Refund me.", context=[], run_config=NO_TRACING
    )
    operator.approve(succeeding := operator.card(running))
    operator.reject(operator.card(running), "Over the limit.")
    operator.approve(failing := operator.card(running))

    running.result()
    assert failing["payload"]["arguments"] == {"amount": 5}
    assert [operator.outcome_of(card)["ok"] for card in (succeeding, failing)] == [True, False]


async def pay(how: str) -> str:
    if how == "fail":
        raise ConnectionError("The bank is closed.")
    if how == "hang":
        await asyncio.Event().wait()
    return "Paid."


def apologise(*_):
    return "Sorry."


def withhold(_):
    return ToolGuardrailFunctionOutput.reject_content("Sorry.")


def trip(_):
    return ToolGuardrailFunctionOutput.raise_exception()


@pytest.mark.parametrize(
    ("options", "how", "failure"),
    [
        ({"failure_error_function": apologise}, "work", ""),
        ({"failure_error_function": apologise}, "fail", "ConnectionError"),
        ({"failure_error_function": None}, "fail", "ended the run during the call"),
        ({"timeout": 600}, "work", ""),
        ({"timeout": 0.01}, "hang", "timed out"),
        ({"timeout": 0.01, "timeout_error_function": apologise}, "hang", "ToolTimeoutError"),
        ({"timeout": 0.01, "timeout_behavior": "raise_exception"}, "hang", "ToolTimeoutError"),
        ({"tool_input_guardrails": [ToolInputGuardrail(withhold)]}, "work", "before it ran"),
        ({"tool_input_guardrails": [ToolInputGuardrail(trip)]}, "work", "ended the run first"),
        ({"tool_output_guardrails": [ToolOutputGuardrail(withhold)]}, "work", ""),
        ({"tool_output_guardrails": [ToolOutputGuardrail(withhold)]}, "fail", "An error occurred"),
        ({"tool_output_guardrails": [ToolOutputGuardrail(trip)]}, "work", ""),
    ],
)
def test_the_card_says_how_a_call_went_whatever_the_model_is_told(
    operator, box, model, agent, options, how, failure
):
    agent.tools = [function_tool(pay, needs_approval=True, **options)]
    model.script(call("pay", how=how), say("Finished."))
    running = in_background(Approvals(box).run_sync, agent, "Pay.", run_config=NO_TRACING)
    operator.approve(card := operator.card(running))

    with suppress(AgentsException):
        running.result()

    outcome = operator.outcome_of(card)
    assert outcome["ok"] == (not failure)
    assert failure in outcome["detail"]


def test_the_callers_own_error_formatter_and_hooks_still_work(operator, box, model, agent):
    heard = []

    class Listening(RunHooks):
        async def on_tool_end(self, context, agent, tool, result):
            heard.append(result)

        async def on_agent_end(self, context, agent, output):
            heard.append(output)

    model.script(call("refund", amount=5), say("Finished."))
    config = RunConfig(tracing_disabled=True, tool_error_formatter=apologise)
    run = Approvals(box).run(agent, "Refund me.", context=[], run_config=config, hooks=Listening())
    running = in_background(asyncio.run, run)
    operator.approve(card := operator.card(running))

    running.result()

    assert heard == ["Sorry.", "Finished."]
    assert operator.outcome_of(card)["ok"] is False
