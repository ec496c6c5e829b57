"""A card offers only what the graph can be told, and every way of pausing makes one."""

import asyncio
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt
from pydantic import AfterValidator, BaseModel, field_validator
from typing_extensions import TypedDict

from signalbox import Denied, SignalboxError
from signalbox.adapters.langgraph import Approvals, ask
from tests.client.test_langgraph import THREAD, graph_of
from tests.support.command_line import in_background
from tests.support.scripted_model import API_KEY, call, say
from tests.support.server import eventually

both_modes = pytest.mark.parametrize("mode", ["batched", "per_call"])


@pytest.fixture
def ran():
    return []


@pytest.fixture
def start(box, model, ran):
    def refund(amount: Annotated[int, AfterValidator(lambda pounds: pounds * 100)]) -> str:
        """Refund an order."""
        ran.append(amount)
        return "Refunded."

    def start(allowed=None, mode=None, amounts=(9,), **options):
        first, *others = (call("refund", amount=each) for each in amounts)
        model.script(sum(others, first), say("Finished."))
        review = {"refund": {"allowed_decisions": allowed}}
        graph = create_agent(
            ChatOpenAI(model="scripted", base_url=f"{model.url}/v1", api_key=API_KEY),
            tools=[refund],
            middleware=[HumanInTheLoopMiddleware(review, interrupt_mode=mode)] if allowed else [],
            checkpointer=InMemorySaver(),
            **options,
        )
        return in_background(Approvals(box).invoke, graph, {"messages": ["Refund me."]}, THREAD)

    return start


@both_modes
def test_where_only_an_edit_is_allowed_approving_runs_the_call(operator, start, ran, mode):
    running = start(["edit", "reject"], mode)
    operator.approve(operator.card(running))

    assert (running.result()["messages"][-1].text, ran) == ("Finished.", [900])


@both_modes
def test_where_only_a_response_can_refuse_the_model_gets_the_reason(
    operator, start, model, ran, mode
):
    running = start(["approve", "respond"], mode)
    operator.reject(card := operator.card(running), "Over the limit.")

    running.result()
    assert (ran, card["payload"]["editable"]) == ([], False)
    assert "did not run" in model.requests[-1].tool_results[0]
    assert "Over the limit." in model.requests[-1].tool_results[0]


@both_modes
def test_where_nothing_can_refuse_the_card_says_that_rejecting_stops_the_run(
    operator, start, ran, mode
):
    running = start(["approve"], mode, amounts=(1, 2))
    approved, rejected = operator.items("waitpoint", 2, unless=running)
    operator.approve(approved)
    operator.reject(rejected, "Over the limit.")

    with pytest.raises(Denied, match="Over the limit"):
        running.result()
    assert "the run stops here" in rejected["body_md"]
    assert (ran, operator.outcome_of(approved)["ok"]) == ([], False)


@both_modes
def test_where_the_call_cannot_be_approved_the_card_is_a_question(
    operator, start, model, ran, mode
):
    running = start(["respond"], mode)
    [item] = operator.items("escalation", unless=running)
    operator.run(
        "escalation", "resolve", item["source_id"], "--action=approve", "--resolution=Done."
    )

    running.result()
    assert (ran, model.requests[-1].tool_results) == ([], ["Done."])


@both_modes
def test_where_only_rejecting_is_allowed_nobody_is_asked(operator, start, ran, mode):
    start(["reject"], mode).result()

    assert (ran, operator.json("inbox", "list")) == ([], [])


class Verdict(BaseModel):
    approved: bool
    note: str = ""


class Payout(TypedDict):
    decision: Literal["approve", "reject"]
    amount: int


def asking(box, schema, value="Pay out?"):
    def node():
        answer = interrupt(value, response_schema=schema)
        return answer.model_dump() if isinstance(answer, BaseModel) else answer

    return in_background(Approvals(box).invoke, graph_of(node), {"answers": None}, THREAD)


@pytest.mark.parametrize(
    ("schema", "yes", "no"),
    [
        (bool, True, False),
        ({"type": "boolean"}, True, False),
        (Literal["yes", "no"], "yes", "no"),
        (Payout, {"decision": "approve", "amount": 40}, {"decision": "reject", "amount": 0}),
    ],
)
def test_a_decision_is_given_in_the_shape_of_the_response_schema(operator, box, schema, yes, no):
    running = asking(box, schema, {"amount": 40})
    operator.approve(operator.card(running))
    assert running.result() == {"answers": yes}

    running = asking(box, schema, {"amount": 40})
    operator.reject(operator.card(running), "No.")
    assert running.result() == {"answers": no}


def test_a_reason_goes_in_the_schemas_note(operator, box):
    running = asking(box, Verdict)
    operator.reject(card := operator.card(running), "Over the limit.")

    answer = running.result()["answers"]
    assert (answer["approved"], card["payload"]["editable"]) == (False, False)
    assert "Over the limit." in answer["note"]


def test_a_schema_for_text_makes_a_question(operator, box):
    running = asking(box, str, "Which warehouse?")
    [item] = operator.items("escalation", unless=running)
    operator.run(
        "escalation", "resolve", item["source_id"], "--action=approve", "--resolution=Leeds"
    )

    assert running.result() == {"answers": "Leeds"}


class Boxes(BaseModel):
    count: int

    @field_validator("count")
    @classmethod
    def in_pairs(cls, count):
        assert count % 2 == 0, "They come in pairs."
        return count


def test_a_form_is_asked_again_until_the_graph_can_use_the_answer(operator, box):
    def undecided():  # A card whose answer failed is back in the feed too.
        cards = operator.items("waitpoint", unless=running)
        return next((card for card in cards if card["payload"]["status"] == "PENDING"), None)

    running = asking(box, Boxes)
    operator.approve(eventually(undecided))
    operator.approve(second := eventually(undecided), {"count": 3})
    operator.approve(third := eventually(undecided), {"count": 4})

    assert running.result() == {"answers": {"count": 4}}
    assert "Give a value for count." in second["body_md"]
    assert "They come in pairs." in third["body_md"]


def test_rejecting_a_form_that_has_no_way_to_say_no_stops_the_run(operator, box):
    running = asking(box, Boxes)
    operator.reject(operator.card(running), "None.")

    assert isinstance(running.exception(), Denied)


def test_ask_takes_a_decimal_and_a_date_and_gives_them_back(operator, box):
    arguments = {"amount": Decimal("9.90"), "on": date(2027, 3, 4)}
    graph = graph_of(lambda: ask("Refund?", arguments=arguments).arguments)
    running = in_background(Approvals(box).invoke, graph, {"answers": None}, THREAD)
    operator.approve(card := operator.card(running))

    assert card["payload"]["arguments"] == {"amount": "9.90", "on": "2027-03-04"}
    assert card["payload"]["editable"] is False
    assert running.result() == {"answers": arguments}


class Order(TypedDict):
    amount: int
    sure: Any


@pytest.fixture
def paying(ran):
    def build(checkpointer=None, **breakpoints):
        builder = StateGraph(Order).add_edge(START, "plan").add_edge("plan", "pay")
        builder.add_node("plan", lambda state: {"amount": state["amount"] * 2})
        builder.add_node("pay", lambda state: ran.append(state["amount"]))
        return builder.compile(checkpointer, **breakpoints)

    return build


def around(**nodes):
    builder = StateGraph(Order)
    for name, node in nodes.items():
        builder.add_node(name, node).add_edge(START, name)
    return builder.compile(InMemorySaver())


BREAKPOINTS = {
    "before": lambda paying: paying(InMemorySaver(), interrupt_before=["pay"]),
    "after": lambda paying: paying(InMemorySaver(), interrupt_after=["plan", "pay"]),
    "in a subgraph": lambda paying: around(inner=paying(interrupt_before=["pay"])),
}


@pytest.mark.parametrize("asynchronous", [False, True])
@pytest.mark.parametrize("where", BREAKPOINTS)
def test_a_breakpoint_makes_a_card_with_the_state(operator, box, paying, ran, where, asynchronous):
    arguments = (BREAKPOINTS[where](paying), {"amount": 20}, THREAD)
    if asynchronous:
        running = in_background(asyncio.run, Approvals(box).ainvoke(*arguments))
    else:
        running = in_background(Approvals(box).invoke, *arguments)
    card = operator.card(running)
    assert (card["title"], ran) == ("An agent wants to run pay", [])
    operator.approve(card)

    assert running.result() == card["payload"]["arguments"] == {"amount": 40}
    assert ran == [40]


@pytest.mark.parametrize("where", BREAKPOINTS)
def test_a_rejected_breakpoint_stays_shut_when_the_thread_is_picked_up_again(
    operator, box, paying, ran, where
):
    graph = BREAKPOINTS[where](paying)
    running = in_background(Approvals(box).invoke, graph, {"amount": 20}, THREAD)
    operator.reject(operator.card(running), "Not today.")

    assert isinstance(running.exception(), Denied)
    with pytest.raises(Denied, match="Not today"):
        Approvals(box).invoke(graph, None, THREAD)
    assert ran == []


def test_a_state_that_changes_at_a_breakpoint_is_shown_again(operator, box, paying, ran):
    graph = paying(InMemorySaver())
    running = in_background(
        Approvals(box).invoke, graph, {"amount": 20}, THREAD, interrupt_before=["pay"]
    )
    first = operator.card(running)
    graph.update_state(THREAD, {"amount": 9000})
    operator.approve(first)
    operator.reject(second := operator.card(running), "No.")

    assert isinstance(running.exception(), Denied)
    assert (second["payload"]["arguments"], ran) == ({"amount": 9000}, [])


def test_answering_an_interrupt_does_not_slip_past_a_breakpoint_beside_it(
    operator, box, paying, ran
):
    graph = around(
        inner=paying(interrupt_before=["pay"]), other=lambda _: {"sure": interrupt("Sure?")}
    )
    running = in_background(Approvals(box).invoke, graph, {"amount": 20}, THREAD)
    operator.approve(first := operator.card(running))
    operator.approve(second := operator.card(running))

    assert running.result() == {"amount": 40, "sure": True}
    assert (first["title"], second["title"], ran) == ("An agent wants to run pay", "Sure?", [40])


def test_a_breakpoint_before_tools_shows_each_call_as_it_will_run(operator, start, ran):
    running = start(amounts=(1, 2), interrupt_before=["tools"])
    cards = operator.items("waitpoint", 2, unless=running)
    for card in cards:
        operator.approve(card)

    assert running.result()["messages"][-1].text == "Finished."
    assert sorted(card["payload"]["arguments"]["amount"] for card in cards) == [100, 200]
    assert sorted(ran) == [100, 200]
    assert all(operator.outcome_of(card)["ok"] for card in cards)


def test_a_breakpoint_without_a_checkpointer_is_an_error(box, paying):
    with pytest.raises(SignalboxError, match="checkpointer"):
        Approvals(box).invoke(paying(interrupt_before=["pay"]), {"amount": 20}, THREAD)
