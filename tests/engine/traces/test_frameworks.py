"""Real instrumentation, so that these fail when a framework changes what it sends."""

import asyncio

import pytest
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt
from openinference.instrumentation.langchain import LangChainInstrumentor
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from pydantic_ai import Agent, DeferredToolRequests, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.capabilities import Instrumentation
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.instrumented import InstrumentationSettings

from feed.models import Item
from tests.support.otlp import PROTOBUF, finalise, post
from traces.queries.transcript import steps_of
from workflows.models import Run

REFUND = [
    ("system", "Be kind", None),
    ("user", "Refund 7", None),
    ("assistant", "refund", None),
    ("tool", "done", {"order": 7}),
    ("assistant", "Refunded", None),
]


def with_pydantic_ai(provider):
    replies = iter([ToolCallPart("refund", {"order": 7}, "c1"), TextPart("Refunded")])
    agent = Agent(
        FunctionModel(lambda *_: ModelResponse([next(replies)])),
        name="refunds",
        instructions="Be kind",
        output_type=[str, DeferredToolRequests],
        capabilities=[Instrumentation(InstrumentationSettings(tracer_provider=provider))],
    )

    @agent.tool_plain(requires_approval=True)
    def refund(order: int) -> str:
        return "done"

    async def pause_and_resume():
        paused = await agent.run("Refund 7")
        approved = paused.output.build_results(approve_all=True)
        return await agent.run(
            message_history=paused.all_messages(), deferred_tool_results=approved
        )

    return asyncio.run(pause_and_resume()).usage


def with_langgraph(provider):
    class Model(GenericFakeChatModel):
        def bind_tools(self, *args, **kwargs):
            return self

    def refund(order: int) -> str:
        """Refund an order."""
        interrupt("May I?")
        return "done"

    used = {"usage_metadata": {"input_tokens": 10, "output_tokens": 2, "total_tokens": 12}}
    call = {"name": "refund", "args": {"order": 7}, "id": "c1"}
    replies = iter([AIMessage("", tool_calls=[call], **used), AIMessage("Refunded", **used)])
    agent = create_agent(
        Model(messages=replies), [refund], system_prompt="Be kind", checkpointer=InMemorySaver()
    )
    thread = {"configurable": {"thread_id": "t"}}
    LangChainInstrumentor().instrument(tracer_provider=provider)
    try:
        agent.invoke({"messages": [("user", "Refund 7")]}, thread)
        agent.invoke(Command(resume=True), thread)
    finally:
        LangChainInstrumentor().uninstrument()


@pytest.fixture
def tracing(api, work):
    """A tracer provider, and a function that sends its spans one by one and returns the runs."""
    provider, collected = (
        TracerProvider(resource=Resource({"service.name": "shop"})),
        InMemorySpanExporter(),
    )
    provider.add_span_processor(SimpleSpanProcessor(collected))

    def runs():
        for span in collected.get_finished_spans():
            body = encode_spans([span]).SerializeToString()
            assert post(api, "/v1/traces", body, PROTOBUF).status_code == 200
        finalise(work)
        return list(Run.objects.order_by("created_at"))

    return provider, runs


def transcript(run):
    return [
        (step.role, step.content or step.tool_calls[0]["name"], step.arguments)
        for step in steps_of(run)
    ]


def test_a_pydantic_ai_agent_that_pauses_and_resumes(tracing):
    provider, runs = tracing

    usage = with_pydantic_ai(provider)

    paused, resumed = runs()
    assert "paused" in paused.notes[0]
    assert (resumed.workflow.code, resumed.response, resumed.notes) == ("refunds", "Refunded", [])
    assert transcript(resumed) == REFUND
    assert (resumed.input_tokens, resumed.output_tokens) == (
        usage.input_tokens,
        usage.output_tokens,
    )
    assert not Item.objects.exists()


def test_a_langgraph_agent_that_pauses_and_resumes(tracing):
    provider, runs = tracing

    with_langgraph(provider)

    paused, resumed = runs()
    assert "paused" in paused.notes[0]
    assert transcript(paused)[-1] == ("note", "Paused before refund.", None)
    assert (resumed.workflow.code, resumed.input, resumed.response) == (
        "shop",
        "Refund 7",
        "Refunded",
    )
    assert transcript(resumed) == REFUND
    assert (resumed.input_tokens, resumed.output_tokens) == (10, 2)
    assert not Item.objects.exists()
