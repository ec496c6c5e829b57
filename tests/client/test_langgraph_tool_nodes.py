"""Tools that call `interrupt` themselves, several at a time."""

import asyncio
import threading
from typing import Annotated, TypedDict

import pytest
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import InjectedToolCallId, StructuredTool, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph, add_messages
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Send, interrupt

from signalbox import SignalboxError
from signalbox.adapters.langgraph import Approvals
from tests.client.cancelling import cancellable
from tests.support.command_line import in_background

THREAD = {"configurable": {"thread_id": "1"}}


def calling(*amounts, name="refund"):
    calls = [{"name": name, "args": {"amount": each}, "id": f"call-{each}"} for each in amounts]
    return {"messages": [AIMessage("", tool_calls=calls)]}


def graph_of(node, state=MessagesState, *, is_root=True):
    builder = StateGraph(state).add_node("tools", node).add_edge(START, "tools")
    return builder.compile(checkpointer=InMemorySaver() if is_root else None)


def start(box, graph, input, config=THREAD, *, asynchronous=False):
    if asynchronous:
        return in_background(asyncio.run, Approvals(box).ainvoke(graph, input, config))
    return in_background(Approvals(box).invoke, graph, input, config)


def by_amount(operator, running, count):
    cards = operator.items("waitpoint", count, unless=running)
    return {card["payload"]["arguments"]["amount"]: card for card in cards}


@pytest.fixture
def refunds():
    return []


@pytest.fixture
def refund(refunds):
    def refund(amount: int) -> str:
        """Refund an order."""
        if not interrupt({"amount": amount}):
            return f"Kept {amount}."
        refunds.append(amount)
        return f"Refunded {amount}."

    async def refund_async(amount: int) -> str:
        await asyncio.sleep(0)
        return refund(amount)

    return StructuredTool.from_function(refund, refund_async)


def within_subgraph(refund):
    return graph_of(ToolNode([refund]), is_root=False)


def within_function(refund):
    return lambda state, config: within_subgraph(refund).invoke(state, config)


def called_by_function(refund):
    return lambda state, config: ToolNode([refund]).invoke(state, config)


def given_a_list(refund):
    return lambda state: {"messages": ToolNode([refund]).invoke(state["messages"])}


def each_in_a_subgraph(refund):
    inner = graph_of(ToolNode([refund]), is_root=False)

    @tool("refund", description="Delegate.")
    def delegate(amount: int):
        return inner.invoke(calling(amount))["messages"][-1].text

    return ToolNode([delegate])


@pytest.mark.parametrize("asynchronous", [False, True])
@pytest.mark.parametrize(
    "node",
    [
        lambda refund: ToolNode([refund]),
        within_subgraph,
        within_function,
        called_by_function,
        given_a_list,
        each_in_a_subgraph,
    ],
)
def test_each_parallel_call_gets_its_own_answer_and_runs_once(
    operator, box, refund, refunds, node, asynchronous
):
    running = start(box, graph_of(node(refund)), calling(1, 2, 3), asynchronous=asynchronous)
    cards = by_amount(operator, running, 3)
    operator.approve(cards[1])
    operator.reject(cards[2], "No.")
    operator.approve(cards[3])

    told = [message.text for message in running.result()["messages"][1:]]
    assert told == ["Refunded 1.", "Kept 2.", "Refunded 3."]
    assert sorted(refunds) == [1, 3]


@pytest.mark.parametrize("asynchronous", [False, True])
def test_with_one_worker_the_calls_take_turns(operator, box, refund, refunds, asynchronous):
    graph, config = graph_of(ToolNode([refund])), THREAD | {"max_concurrency": 1}
    running = start(box, graph, calling(1, 2, 3), config, asynchronous=asynchronous)
    for _ in range(3):
        operator.approve(operator.card(running))

    assert len(running.result()["messages"]) == 4
    assert refunds == [1, 2, 3]


def test_many_tool_nodes_at_once_do_not_run_out_of_workers(box):
    @tool(description="Look.")
    def look(amount: int):
        return "Seen."

    builder = StateGraph(MessagesState).add_node("tools", ToolNode([look]))
    sends = [Send("tools", calling(n, -n, name="look")) for n in range(1, 41)]
    graph = builder.add_conditional_edges(START, lambda _: sends).compile(InMemorySaver())

    assert len(Approvals(box).invoke(graph, {"messages": []}, THREAD)["messages"]) == 80


def test_a_finished_call_is_not_run_again_after_a_restart(operator, box, refunds):
    @tool(description="Refund, asking twice for a large amount.")
    def refund(amount: int):
        if interrupt({"amount": amount}) and (amount < 100 or interrupt({"sure": True})):
            refunds.append(amount)

    graph = graph_of(ToolNode([refund]))
    with cancellable(Approvals(box).ainvoke(graph, calling(1, 900), THREAD)) as running:
        for card in by_amount(operator, running, 2).values():
            operator.approve(card)
        second = operator.card(running)
    assert refunds == [1]

    running = start(box, graph, None)
    operator.approve(second)

    running.result()
    assert refunds == [1, 900]


def test_commands_and_another_messages_key_work_as_in_a_plain_tool_node(box):
    class State(TypedDict):
        messages: Annotated[list, add_messages]
        chat: Annotated[list, add_messages]
        total: int

    @tool(description="Count.")
    def count(amount: int, id: Annotated[str, InjectedToolCallId]):
        if amount == 1:
            return "Nothing."
        return Command(update={"total": amount, "chat": [ToolMessage("Set.", tool_call_id=id)]})

    graph = graph_of(ToolNode([count], messages_key="chat"), State)
    input = calling(8, 9, name="count") | {"chat": calling(1, 2, name="count")["messages"]}

    state = Approvals(box).invoke(graph, input, THREAD)

    assert [message.text for message in state["chat"][1:]] == ["Nothing.", "Set."]
    assert (state["total"], len(state["messages"])) == (2, 1)


def test_parallel_handoffs_to_the_parent_all_arrive(box):
    @tool(description="Hand over.")
    def hand_over(amount: int):
        return Command(graph=Command.PARENT, goto=[Send("worker", amount)])

    builder = StateGraph(MessagesState).add_edge(START, "team")
    builder.add_node("team", graph_of(ToolNode([hand_over]), is_root=False))
    builder.add_node("worker", lambda amount: {"messages": [f"Got {amount}."]})

    input = calling(1, 2, name="hand_over")
    state = Approvals(box).invoke(builder.compile(InMemorySaver()), input, THREAD)

    assert [message.text for message in state["messages"][1:]] == ["Got 1.", "Got 2."]


def test_a_node_that_would_replay_an_approved_tool_is_stopped(operator, box, refund, refunds):
    def one_by_one(state):
        return {"messages": [refund.invoke(each) for each in state["messages"][-1].tool_calls]}

    running = start(box, graph_of(one_by_one), calling(1, 2))
    operator.approve(operator.card(running))
    operator.approve(operator.card(running))

    with pytest.raises(SignalboxError, match="second time"):
        running.result()
    assert refunds == [1]


def test_nobody_is_asked_when_an_answer_could_reach_the_wrong_call(operator, box):
    together = threading.Barrier(2)

    @tool(description="Refund.")
    def refund(amount: int):
        together.wait()
        return interrupt({"amount": amount})

    def all_at_once(state):
        return {"messages": refund.batch(state["messages"][-1].tool_calls)}

    with pytest.raises(SignalboxError, match="several tool calls"):
        Approvals(box).invoke(graph_of(all_at_once), calling(1, 2), THREAD)

    assert operator.json("inbox", "list") == []
