import json

import pytest

from core.errors import NotFound
from tests.support.otlp import Trace, event, finalise, said, send_logs, send_spans
from traces.queries.transcript import full_step, step_count, steps_of
from workflows.models import Execution, Run, Workflow
from workflows.operations.runs import add_step

LOOKUP = {"type": "tool_call", "id": "c1", "name": "lookup", "arguments": {"order": 7}}
RESULT = {"type": "tool_call_response", "id": "c1", "response": "shipped"}
TOOL = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "lookup"}


def transcript():
    return [(step.role, step.content) for step in steps_of(Run.objects.get())]


def test_the_history_that_each_model_call_repeats_is_shown_once(api):
    trace = Trace()
    rules = {"gen_ai.system_instructions": json.dumps([{"type": "text", "content": "Be kind"}])}
    asked, thought = said("user", "Where is 7?"), {"type": "reasoning", "content": "Look it up"}
    history = [asked, said("assistant", LOOKUP), said("tool", RESULT)]
    whole = {
        "gen_ai.input.messages": [asked],
        "gen_ai.output.messages": [said("assistant", "On its way")],
    }

    send_spans(
        api,
        trace.agent(whole),
        trace.chat(2, [asked], said("assistant", thought, LOOKUP), rules),
        trace.span(3, TOOL),
        trace.chat(4, history, "On its way", rules),
    )

    assert transcript() == [
        ("system", "Be kind"),
        ("user", "Where is 7?"),
        ("assistant", ""),
        ("tool", "shipped"),
        ("assistant", "On its way"),
    ]
    asking, result = steps_of(Run.objects.get(), offset=2, limit=2)
    assert asking.thinking == "Look it up"
    assert asking.tool_calls == [{"id": "c1", "name": "lookup", "arguments": {"order": 7}}]
    assert (result.tool_name, result.tool_call_id, result.arguments) == (
        "lookup",
        "c1",
        {"order": 7},
    )


def test_a_resumed_agent_shows_its_history_before_the_tool_that_it_ran_first(api):
    trace = Trace()
    history = [said("user", "Where is 7?"), said("assistant", LOOKUP), said("tool", RESULT)]
    again = said("assistant", LOOKUP | {"id": "c2"})

    send_spans(
        api,
        trace.span(2, TOOL | {"gen_ai.tool.call.id": "c1"}),
        trace.chat(3, history, again),
        trace.span(4, TOOL),
    )

    assert [(step.role, step.tool_call_id) for step in steps_of(Run.objects.get())] == [
        ("user", ""),
        ("assistant", ""),
        ("tool", "c1"),
        ("assistant", ""),
        ("tool", "c2"),
    ]


def test_someone_who_says_the_same_thing_twice_is_shown_twice(api):
    trace = Trace()
    yes, sure = said("user", "Yes"), said("assistant", "Sure?")

    send_spans(api, trace.chat(2, [yes], sure), trace.chat(3, [yes, sure, yes], sure))

    assert transcript() == [("user", "Yes"), ("assistant", "Sure?")] * 2


def test_tokens_are_counted_once_however_many_spans_report_them(api):
    trace = Trace()
    cached = {
        "gen_ai.usage.cache_read.input_tokens": 60,
        "gen_ai.usage.cache_write.input_tokens": 5,
    }
    wrapper = {
        "openinference.span.kind": "LLM",
        "llm.token_count.prompt": 100,
        "llm.token_count.completion": 20,
        "llm.output_messages.0.message.content": "Hello",
    }

    send_spans(
        api,
        trace.agent({"gen_ai.usage.input_tokens": 110, "gen_ai.usage.output_tokens": 22}),
        trace.span(2, wrapper, lasts=2),
        trace.chat(3, "Hi", "Hello", cached, tokens=(100, 20), parent=2),
        trace.chat(5, "Bye", "Goodbye"),
    )

    totals = api.get(f"/runs/{trace.id}/telemetry").json()["totals"]
    assert (totals["gen_ai.usage.input_tokens"], totals["gen_ai.usage.output_tokens"]) == (110, 22)
    replies = [step for step in steps_of(Run.objects.get()) if step.role == "assistant"]
    assert [(s.input_tokens, s.cache_read_tokens, s.cache_write_tokens) for s in replies] == [
        (100, 60, 5),
        (10, 0, 0),
    ]


def test_messages_may_come_as_log_records_before_their_span_and_twice(api, work):
    trace = Trace()
    call = {"id": "c1", "function": {"name": "lookup", "arguments": '{"order": 7}'}}
    records = [
        trace.log("gen_ai.user.message", {}, at=1, body={"content": "Where is 7?"}),
        trace.log("gen_ai.assistant.message", {}, at=2, body={"tool_calls": [call]}),
        trace.log("gen_ai.tool.message", {}, at=3, body={"id": "c1", "content": "shipped"}),
        trace.log("gen_ai.choice", {}, at=4, body={"message": {"content": "On its way"}}),
    ]

    send_logs(api, *records)
    send_spans(api, trace.span(1, {"gen_ai.operation.name": "chat"}, parent=0))
    send_logs(api, *records)
    finalise(work)

    assert [content for _, content in transcript()] == ["Where is 7?", "", "shipped", "On its way"]
    assert (Run.objects.get().input, Run.objects.get().response) == ("Where is 7?", "On its way")


def test_messages_may_come_in_the_details_event(api):
    details = event(
        "gen_ai.client.inference.operation.details",
        {
            "gen_ai.input.messages": [said("user", "Hi", {"type": "blob", "modality": "image"})],
            "gen_ai.output.messages": [said("assistant", "A cat")],
        },
    )

    send_spans(api, Trace().span(2, {"gen_ai.operation.name": "chat"}, events=[details]))

    assert transcript() == [("user", "Hi\n\n[image]"), ("assistant", "A cat")]


def test_messages_may_come_as_numbered_prompts_and_completions(api):
    attributes = {
        "gen_ai.request.model": "gpt-4.1",
        "gen_ai.prompt.0.role": "user",
        "gen_ai.prompt.0.content": "Where is it?",
        "gen_ai.prompt.1.role": "assistant",
        "gen_ai.prompt.1.tool_calls.0.id": "c1",
        "gen_ai.prompt.1.tool_calls.0.name": "lookup",
        "gen_ai.prompt.2.role": "tool",
        "gen_ai.prompt.2.tool_call_id": "c1",
        "gen_ai.prompt.2.content": "shipped",
        "gen_ai.completion.0.content": "On its way",
    }

    send_spans(api, Trace().span(1, attributes, parent=0))

    run = Run.objects.get()
    assert (run.input, run.response) == ("Where is it?", "On its way")
    assert [step.tool_name for step in steps_of(run)] == ["", "", "lookup", ""]


def test_messages_that_an_exporter_cut_short_are_shown_as_they_came(api):
    send_spans(api, Trace().chat(2, "", "Hello", {"gen_ai.input.messages": '[{"role": "us'}))

    assert transcript() == [("user", '[{"role": "us'), ("assistant", "Hello")]


def test_a_chain_without_model_calls_shows_what_went_in_and_came_out(api):
    chain = {"openinference.span.kind": "CHAIN", "input.value": "2 + 2", "output.value": "4"}

    send_spans(api, Trace().span(1, chain, parent=0))

    assert transcript() == [("user", "2 + 2"), ("assistant", "4")]


@pytest.fixture(params=["ours", "outside"])
def run_saying(request, api, brain):
    def outside(texts):
        trace = Trace()
        results = [TOOL | {"gen_ai.tool.call.result": text} for text in texts]
        send_spans(api, *(trace.span(n, each) for n, each in enumerate(results, 2)))
        return Run.objects.get()

    def ours(texts):
        workflow = Workflow.objects.create(brain=brain, code="WF")
        run = Run.objects.create(brain=brain, workflow=workflow, origin="api")
        Execution.objects.create(run=run, workflow=workflow)
        for text in texts:
            add_step(run, role="user", content=text)
        return run

    return ours if request.param == "ours" else outside


def test_steps_are_read_a_page_at_a_time(run_saying):
    run = run_saying([str(number) for number in range(7)])

    page = steps_of(run, offset=5, limit=5)

    assert step_count(run) == 7
    assert [(step.position, step.content) for step in page] == [(5, "5"), (6, "6")]
    with pytest.raises(NotFound):
        full_step(run, 7)


def test_a_huge_step_has_a_marked_preview_and_its_full_text_on_demand(run_saying):
    huge = "x" * 5_000_000 + "TAIL"
    run = run_saying(["y" * 100, huge])

    previews = [(step.content, step.is_cut) for step in steps_of(run, preview=100)]

    assert previews == [("y" * 100, False), ("x" * 100, True)]
    assert full_step(run, 1).content == huge


def test_two_thousand_spans_nested_in_each_other_are_one_run(api):
    trace = Trace()

    send_spans(api, *(trace.span(n, TOOL, parent=n - 1) for n in range(1, 2_001)))

    assert step_count(Run.objects.get()) == 2_000
