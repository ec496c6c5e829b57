import pytest
from pydantic import BaseModel
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from signalbox import Signalbox
from signalbox.adapters.pydantic_ai import Approvals
from tests.support.command_line import in_background
from tests.support.scripted_model import API_KEY, call, say


def agent_of(model, box):
    provider = OpenAIProvider(base_url=f"{model.url}/v1", api_key=API_KEY)
    return Agent(OpenAIChatModel("scripted", provider=provider), capabilities=[Approvals(box)])


@pytest.fixture
def refunds():
    return []


@pytest.fixture
def start(model, refunds):
    def start(box, reply):
        model.script(reply, say("Finished."))
        agent = agent_of(model, box)

        @agent.tool_plain(requires_approval=True)
        def refund(amount: int, currency: str = "GBP") -> str:
            refunds.append(amount)
            return "Refunded."

        return in_background(agent.run_sync, "Refund me.")

    return start


def test_an_edit_reaches_the_tool_and_a_reason_reaches_the_model(
    operator, box, model, start, refunds
):
    agent = start(box, call("refund", amount="40") + call("refund", amount=900))
    cards = {c["payload"]["arguments"]["amount"]: c for c in operator.items("waitpoint", 2)}
    assert cards[40]["payload"]["arguments"] == {"amount": 40, "currency": "GBP"}

    operator.reject(cards[900], "Over the limit.")
    operator.approve(cards[40], {"amount": 25, "currency": "GBP"})

    assert agent.result().output == "Finished."
    assert refunds == [25]
    told = "\n".join(model.requests[-1].tool_results)
    assert "Over the limit." in told
    assert "changed the arguments" in told
    assert operator.json("inbox", "get", cards[40]["id"])["payload"]["progress"] == "approved, done"


class Payment(BaseModel):
    amount: int


def test_an_edit_reaches_a_tool_whose_one_parameter_is_a_model(operator, box, model):
    model.script(call("pay", amount=40), say("Finished."))
    agent, payments = agent_of(model, box), []

    @agent.tool_plain(requires_approval=True)
    def pay(payment: Payment) -> None:
        payments.append(payment)

    running = in_background(agent.run_sync, "Pay.")
    operator.approve(operator.card(running), {"payment": {"amount": 25}})

    running.result()
    assert payments == [Payment(amount=25)]


def test_the_tool_does_not_run_when_the_server_fails(service, model, start, refunds):
    service.respond = lambda request: (500, {})

    start(Signalbox(service.url, "key", patience=0), call("refund", amount=40)).result()

    assert refunds == []
    assert "No decision could be obtained" in model.requests[-1].tool_results[0]
