import asyncio
from typing import Any, TypedDict

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.tools import StructuredTool, ToolException, tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import task
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt

from signalbox import Denied, Signalbox
from signalbox.adapters.langgraph import Approvals, answering, ask
from tests.support.command_line import in_background
from tests.support.scripted_model import API_KEY, call, say

THREAD = {"configurable": {"thread_id": "1"}}


class State(TypedDict):
    answers: Any


def graph_of(node):
    builder = StateGraph(State).add_node("node", lambda state: {"answers": node()})
    return builder.add_edge(START, "node").compile(checkpointer=InMemorySaver())


@pytest.mark.parametrize("mode", ["batched", "per_call"])
def test_an_edit_reaches_the_tool_and_a_reason_reaches_the_model(operator, box, model, mode):
    refunds = []

    def refund(amount: int) -> str:
        """Refund an order."""
        refunds.append(amount)
        if amount == 5:
            raise ToolException("The bank is closed.")
        return "Refunded."

    calls = call("refund", amount=5) + call("refund", amount=40) + call("refund", amount=900)
    model.script(calls, say("Finished."))
    graph = create_agent(
        ChatOpenAI(model="scripted", base_url=f"{model.url}/v1", api_key=API_KEY),
        tools=[StructuredTool.from_function(refund, handle_tool_error=True)],
        middleware=[HumanInTheLoopMiddleware({"refund": True}, interrupt_mode=mode)],
        checkpointer=InMemorySaver(),
    )
    agent = in_background(Approvals(box).invoke, graph, {"messages": ["Refund me."]}, THREAD)
    waiting = operator.items("waitpoint", 3, unless=agent)
    cards = {card["payload"]["arguments"]["amount"]: card for card in waiting}

    mistyped = ("--yes", "--arguments", '{"amount": "ten"}')
    assert "amount" in operator.refused("waitpoint", "approve", cards[40]["source_id"], *mistyped)
    operator.approve(cards[5])
    operator.approve(cards[40], {"amount": 25})
    operator.reject(cards[900], "Over the limit.")

    assert agent.result()["messages"][-1].text == "Finished."
    assert sorted(refunds) == [5, 25]
    assert "Over the limit." in "\n".join(model.requests[-1].tool_results)
    assert operator.outcome_of(cards[5]) == {"ok": False, "detail": "The bank is closed."}
    assert operator.outcome_of(cards[40]) == {"ok": True, "detail": ""}


def test_plain_interrupts_in_one_node_get_true_and_false_and_one_card_each(operator, box):
    graph = graph_of(lambda: [interrupt("Send the email?"), interrupt({"delete": "everything"})])
    agent = in_background(asyncio.run, Approvals(box).ainvoke(graph, {"answers": None}, THREAD))

    first = operator.card(agent)
    operator.approve(first)
    second = operator.card(agent)
    operator.reject(second, "No.")

    assert agent.result() == {"answers": [True, False]}
    assert first["title"] == "Send the email?"
    assert second["payload"]["arguments"] == {"delete": "everything"}
    assert len(operator.json("inbox", "list", "--state", "all")) == 2


def test_ask_returns_the_whole_decision_also_when_the_node_is_replayed(operator, box):
    def node():
        refused, edited = ask("Delete it?"), ask("Refund?", arguments={"amount": 40})
        return [bool(refused), refused.reason, edited.arguments]

    agent = in_background(Approvals(box).invoke, graph_of(node), {"answers": None}, THREAD)
    operator.reject(operator.card(agent), "We need it.")
    operator.approve(operator.card(agent), {"amount": 25})

    assert agent.result() == {"answers": [False, "We need it.", {"amount": 25}]}


def test_a_paused_thread_that_is_picked_up_again_asks_under_the_same_key(service):
    graph = graph_of(lambda: interrupt("Send the email?"))
    approvals = Approvals(Signalbox(service.url, "key", patience=0))
    service.respond = lambda request: (401, {"error": "Revoked."})
    with pytest.raises(Exception, match="Revoked"):
        approvals.invoke(graph, {"answers": None}, THREAD)

    service.respond = lambda request: (500, {})

    assert approvals.invoke(graph, None, THREAD) == {"answers": False}
    assert service.requests[0].json["key"] == service.requests[1].json["key"]


def test_agent_inbox_interrupts_are_answered_in_their_own_shape(operator, box):
    @tool
    def refund(amount: int) -> None:
        """Refund an order."""
        raise ConnectionError("The bank is closed.")

    def request(amount):
        allowed = {f"allow_{verb}": True for verb in ("accept", "edit", "ignore", "respond")}
        action = {"action": "refund", "args": {"amount": amount}}
        return {"action_request": action, "config": allowed, "description": "It broke."}

    def node():
        answers = [*interrupt([request(5), request(40)]), *interrupt(request(900))]
        with pytest.raises(ConnectionError):
            refund.invoke(answers[1]["args"]["args"])
        return answers

    run = Approvals(box).ainvoke(graph_of(node), {"answers": None}, THREAD)
    agent = in_background(asyncio.run, run)
    cards = {c["payload"]["arguments"]["amount"]: c for c in operator.items("waitpoint", 2)}
    operator.approve(cards[5])
    operator.approve(cards[40], {"amount": 25})
    operator.reject(operator.card(agent), "Over the limit.")

    accepted, edited, refused = agent.result()["answers"]
    assert accepted == {"type": "accept", "args": {"action": "refund", "args": {"amount": 5}}}
    assert edited == {"type": "edit", "args": {"action": "refund", "args": {"amount": 25}}}
    assert refused["type"] == "ignore"
    assert "Over the limit." in refused["args"]
    assert operator.outcome_of(cards[40])["detail"] == "ConnectionError: The bank is closed."


def test_a_graph_that_keeps_asking_for_a_rejected_call_troubles_nobody_and_is_stopped(
    operator, box, monkeypatch
):
    def node():
        while not ask("Refund?", tool="refund", arguments={"amount": 900}):
            pass

    monkeypatch.setattr(answering, "MOST_UNATTENDED_REFUSALS", 3)
    agent = in_background(Approvals(box).invoke, graph_of(node), {"answers": None}, THREAD)
    operator.reject(operator.card(agent), "Over the limit.")

    with pytest.raises(Denied, match="Over the limit"):
        agent.result()
    assert [row["count"] for row in operator.json("inbox", "list", "--state", "all")] == [5]


def test_a_guarded_task_is_asked_for_and_run_once_though_its_node_is_replayed(operator, box):
    refunds = []

    @task
    @box.guard()
    def refund(amount):
        refunds.append(amount)
        return "Refunded."

    graph = graph_of(lambda: [refund(40).result(), interrupt("Send the email?")])
    agent = in_background(Approvals(box).invoke, graph, {"answers": None}, THREAD)
    operator.approve(operator.card(agent))
    operator.approve(operator.card(agent))

    assert (agent.result(), refunds) == ({"answers": ["Refunded.", True]}, [40])
