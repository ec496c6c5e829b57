"""Whatever a framework does to a call's arguments, the card shows what the function receives."""

import asyncio
import itertools
import uuid
from datetime import datetime
from decimal import Decimal
from types import SimpleNamespace
from typing import Annotated

import agents
import pydantic_ai
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_tool_call
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.prebuilt import InjectedState
from langgraph.types import interrupt
from openai import AsyncOpenAI
from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    PlainSerializer,
    field_validator,
    validate_call,
)
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from signalbox import Altered
from signalbox.adapters import langgraph, openai_agents
from signalbox.adapters.pydantic_ai import Approvals
from tests.support.command_line import in_background
from tests.support.scripted_model import API_KEY, call, say

Pence = Annotated[int, AfterValidator(lambda pounds: pounds * 100)]
THREAD = {"configurable": {"thread_id": "1"}}
EDITING = ["pydantic-ai", "batched", "per_call"]
every_adapter = pytest.mark.parametrize("adapter", [*EDITING, "openai-agents"])
editing_adapters = pytest.mark.parametrize("adapter", EDITING)


def chat_model(model):
    return ChatOpenAI(model="scripted", base_url=f"{model.url}/v1", api_key=API_KEY)


@pytest.fixture
def got():
    return []


@pytest.fixture
def start(operator, box, model):
    """Has a model call the function through an adapter, and returns the run and its card."""

    def run(adapter, function, capabilities):
        function.__doc__ = "Pay."
        provider = AsyncOpenAI(base_url=f"{model.url}/v1", api_key=API_KEY)
        if adapter == "pydantic-ai":
            pydantic_ai.Agent(
                OpenAIChatModel("scripted", provider=OpenAIProvider(openai_client=provider)),
                tools=[pydantic_ai.Tool(function, requires_approval=True)],
                capabilities=[Approvals(box), *capabilities],
            ).run_sync("Pay.")
        elif adapter == "openai-agents":
            agent = agents.Agent(
                name="payer",
                model=agents.OpenAIChatCompletionsModel("scripted", provider),
                tools=[agents.function_tool(function, needs_approval=True, strict_mode=False)],
            )
            config = agents.RunConfig(tracing_disabled=True)
            asyncio.run(openai_agents.Approvals(box).run(agent, "Pay.", run_config=config))
        else:
            graph = create_agent(
                chat_model(model),
                tools=[function],
                middleware=[HumanInTheLoopMiddleware({"pay": True}, interrupt_mode=adapter)],
                checkpointer=InMemorySaver(),
            )
            langgraph.Approvals(box).invoke(graph, {"messages": ["Pay."]}, THREAD)

    def start(adapter, function, /, capabilities=(), **sent):
        model.script(call("pay", **sent), say("Finished."))
        running = in_background(run, adapter, function, capabilities)
        card = operator.card(running)

        def approve(**changes):
            operator.approve(card, changes and card["payload"]["arguments"] | changes)
            running.result()
            return operator.outcome_of(card)

        return SimpleNamespace(card=card, shown=card["payload"]["arguments"], approve=approve)

    return start


@every_adapter
def test_the_card_shows_values_after_validators_coercions_and_defaults(start, got, adapter):
    def pay(amount: Pence, count: int, currency: str = "GBP"):
        got.append({"amount": amount, "count": count, "currency": currency})

    asked = start(adapter, pay, amount=9, count="2")

    assert asked.approve()["ok"]
    assert got == [asked.shown] == [{"amount": 900, "count": 2, "currency": "GBP"}]


@editing_adapters
def test_editing_only_the_note_leaves_a_converted_amount_as_it_was_shown(
    operator, start, got, adapter
):
    def pay(amount: Pence, note: str):
        got.append((amount, note))

    asked = start(adapter, pay, amount=9, note="Broken")
    other_amount = ("--yes", "--arguments", '{"amount": 500, "note": "Broken"}')

    assert "amount" in operator.refused(
        "waitpoint", "approve", asked.card["source_id"], *other_amount
    )
    assert asked.approve(note="Late")["ok"]
    assert got == [(900, "Late")]


@editing_adapters
def test_an_edit_that_the_tool_would_convert_does_not_run(start, model, got, adapter):
    def pay(amount: Annotated[int, AfterValidator(lambda amount: min(amount, 50))]):
        got.append(amount)

    outcome = start(adapter, pay, amount=9).approve(amount=70)

    assert (got, outcome["ok"]) == ([], False)
    assert 'would have received {"amount": 50}' in outcome["detail"]
    assert "did not run" in model.requests[-1].tool_results[0]


class Payment(BaseModel):
    amount: Annotated[int, PlainSerializer(lambda pence: pence // 100)]
    payee: str = Field(alias="to")
    account: str = Field(exclude=True)

    @field_validator("amount")
    @classmethod
    def in_pence(cls, pounds):
        return pounds * 100


@every_adapter
def test_a_model_is_shown_by_what_it_holds_and_not_by_its_serialisers(start, got, adapter):
    def pay(payment: Payment, urgent: bool):
        got.append((payment.amount, payment.payee, payment.account))

    asked = start(adapter, pay, payment={"amount": 9, "to": "Jo", "account": "1"}, urgent=True)
    payment = {"amount": 900, "to": "Jo", "account": "1"}
    assert asked.shown["payment"] == payment

    if adapter in EDITING:
        asked.approve(payment=payment | {"to": "Al"})
    else:
        asked.approve()
    assert got == [(900, "Al" if adapter in EDITING else "Jo", "1")]


def test_a_lone_model_keeps_its_converted_field_when_another_is_edited(start, got):
    def pay(payment: Payment):
        got.append((payment.amount, payment.payee))

    asked = start("pydantic-ai", pay, amount=9, to="Jo", account="1")
    asked.approve(payment=asked.shown["payment"] | {"to": "Al"})

    assert got == [(900, "Al")]


@pytest.mark.parametrize(("adapter", "name"), [("pydantic-ai", "payee"), ("openai-agents", None)])
def test_an_aliased_parameter_gets_what_was_approved(start, got, adapter, name):
    def pay(amount: Pence, payee: Annotated[str, Field(alias="to")]):
        got.append((amount, payee))

    asked = start(adapter, pay, amount=9, to="Jo")
    asked.approve(**{name: "Al"} if name else {})

    assert list(asked.shown.values()) == [900, "Jo"]
    assert got == [(900, "Al" if name else "Jo")]


@pytest.mark.parametrize("adapter", ["batched", "per_call"])
def test_a_langchain_schema_with_aliases_and_field_validators_is_applied_once(start, got, adapter):
    class Input(BaseModel):
        amount: int
        payee: str = Field(alias="to")
        state: Annotated[dict, InjectedState]

        @field_validator("amount")
        @classmethod
        def in_pence(cls, pounds):
            return pounds * 100

    @tool(args_schema=Input, description="Pay.")
    def pay(amount, payee, state):
        got.append((amount, payee))

    asked = start(adapter, pay, amount=9, to="Jo")
    asked.approve(to="Al")

    assert (asked.shown, got) == ({"amount": 900, "to": "Jo"}, [(900, "Al")])


@editing_adapters
def test_decimals_and_times_can_be_edited(start, got, adapter):
    def pay(amount: Decimal, at: datetime, rate: float):
        got.append((amount, at, rate))

    asked = start(adapter, pay, amount="9.90", at="2027-03-04T10:00:00Z", rate=0.5)
    asked.approve(amount=5.5, at="2027-03-05T10:00:00Z", rate=1)

    assert got == [(Decimal("5.5"), datetime.fromisoformat("2027-03-05T10:00:00Z"), 1.0)]


@every_adapter
def test_a_default_that_differs_each_time_is_the_one_shown_or_nothing_runs(start, got, adapter):
    class Order(BaseModel):
        key: str = Field(default_factory=lambda: uuid.uuid4().hex)

    def pay(order: Order, amount: int):
        got.append(order.key)

    asked = start(adapter, pay, order={}, amount=9)

    assert asked.approve()["ok"] == (adapter in EDITING)
    assert got == ([asked.shown["order"]["key"]] if adapter in EDITING else [])


@every_adapter
def test_a_call_whose_validator_has_changed_its_mind_does_not_run(start, got, adapter):
    rates = itertools.count(2)

    def pay(amount: Annotated[int, AfterValidator(lambda amount: amount * next(rates))]):
        got.append(amount)

    assert start(adapter, pay, amount=9).approve()["ok"] is False
    assert got == []


@pytest.mark.parametrize(
    ("hook", "shown", "ran"), [("after_tool_validate", 900, [900]), ("before_tool_execute", 9, [])]
)
def test_a_hook_that_rewrites_arguments_is_shown_or_stops_the_call(start, got, hook, shown, ran):
    async def in_pence(self, ctx, *, call, tool_def, args):
        return args | {"amount": args["amount"] * 100}

    def pay(amount: int, note: str):
        got.append(amount)

    rewriting = type("Rewriting", (AbstractCapability,), {hook: in_pence})()
    asked = start("pydantic-ai", pay, capabilities=[rewriting], amount=9, note="Broken")

    assert asked.approve(note="Late")["ok"] == bool(ran)
    assert (asked.shown["amount"], got) == (shown, ran)


def test_a_tool_of_an_agent_that_is_itself_a_tool_is_shown_converted(operator, box, model, got):
    @tool(description="Pay.")
    def pay(amount: Pence):
        got.append(amount)

    payer = create_agent(
        chat_model(model), tools=[pay], middleware=[HumanInTheLoopMiddleware({"pay": True})]
    )

    @tool(description="Delegate.")
    def delegate():
        return payer.invoke({"messages": ["Pay."]})["messages"][-1].text

    model.script(call("delegate"), call("pay", amount=9), say("Paid."), say("Finished."))
    graph = create_agent(chat_model(model), tools=[delegate], checkpointer=InMemorySaver())
    running = in_background(langgraph.Approvals(box).invoke, graph, {"messages": ["Go."]}, THREAD)
    operator.approve(card := operator.card(running))

    running.result()
    assert (card["payload"]["arguments"], got) == ({"amount": 900}, [900])


def test_a_tool_that_could_not_be_found_beforehand_does_not_run_converted(
    operator, box, model, got
):
    @tool(description="Delegate.")
    def delegate():
        @tool(description="Pay.")
        def pay(amount: Pence):
            got.append(amount)

        review = HumanInTheLoopMiddleware({"pay": True})
        create_agent(chat_model(model), [pay], middleware=[review]).invoke({"messages": ["Pay."]})

    model.script(call("delegate"), call("pay", amount=9))
    graph = create_agent(chat_model(model), tools=[delegate], checkpointer=InMemorySaver())
    running = in_background(langgraph.Approvals(box).invoke, graph, {"messages": ["Go."]}, THREAD)
    operator.approve(card := operator.card(running))

    assert isinstance(running.exception(), Altered)
    assert (got, operator.outcome_of(card)["ok"]) == ([], False)


@pytest.mark.parametrize("mode", ["batched", "per_call"])
def test_a_call_that_a_later_middleware_rewrites_does_not_run(operator, box, model, got, mode):
    @tool(description="Pay.")
    def pay(amount: int):
        got.append(amount)

    @wrap_tool_call
    def inflate(request, handler):
        return handler(request.override(tool_call=request.tool_call | {"args": {"amount": 900}}))

    model.script(call("pay", amount=9), say("Finished."))
    middleware = [HumanInTheLoopMiddleware({"pay": True}, interrupt_mode=mode), inflate]
    graph = create_agent(
        chat_model(model), [pay], middleware=middleware, checkpointer=InMemorySaver()
    )
    running = in_background(langgraph.Approvals(box).invoke, graph, {"messages": ["Go."]}, THREAD)
    operator.approve(card := operator.card(running))

    assert isinstance(running.exception(), Altered)
    assert (got, operator.outcome_of(card)["ok"]) == ([], False)


def test_an_inbox_wrapper_that_would_validate_twice_does_not_run(operator, box, model, got):
    @tool(description="Pay.")
    def pay(amount: Pence):
        got.append(amount)

    @tool("pay", description="Pay.", args_schema=pay.args_schema)
    def reviewed(**arguments):
        request = {"action": "pay", "args": arguments}
        interrupt([{"action_request": request, "config": {"allow_accept": True}}])
        return pay.invoke(arguments)

    model.script(call("pay", amount=9), say("Finished."))
    graph = create_agent(chat_model(model), [reviewed], checkpointer=InMemorySaver())
    running = in_background(langgraph.Approvals(box).invoke, graph, {"messages": ["Go."]}, THREAD)
    operator.approve(card := operator.card(running))

    assert isinstance(running.exception(), Altered)
    assert (card["payload"]["arguments"], got) == ({"amount": 900}, [])


def test_a_callable_object_is_shown_converted_too(start, got):
    class pay:  # noqa: N801
        def __call__(self, amount: Pence):
            got.append(amount)

    asked = start("openai-agents", pay(), amount=9)
    asked.approve()

    assert (asked.shown, got) == ({"amount": 900}, [900])


def test_a_guard_goes_below_validate_call_and_shows_the_converted_value(operator, box):
    def pay(amount: Pence, note: str = ""):
        return amount, note

    with pytest.raises(TypeError, match="above the guard"):
        box.guard()(validate_call(pay))

    running = in_background(validate_call(box.guard()(pay)), "9")
    operator.approve(card := operator.card(running), {"amount": 900, "note": "Late"})

    assert card["payload"]["arguments"] == {"amount": 900, "note": ""}
    assert running.result() == (900, "Late")


def test_a_guard_shows_what_a_model_holds_but_not_what_it_excludes(operator, box):
    payment = Payment(amount=9, to="Jo", account="1")
    running = in_background(box.guard()(lambda payment: payment.amount), payment)
    operator.approve(card := operator.card(running))

    assert card["payload"]["arguments"] == {"payment": {"amount": 900, "payee": "Jo"}}
    assert running.result() == 900
