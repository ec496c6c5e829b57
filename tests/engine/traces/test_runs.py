import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.otlp import PROTOBUF, Trace, event, send_spans, span_export
from traces.queries.spans import trace_of
from traces.queries.transcript import steps_of
from workflows.models import Run, Workflow, WorkflowChange


def run_of(trace):
    return Run.objects.get(trace_id=trace.id)


@pytest.mark.parametrize(
    ("attributes", "code"),
    [
        ({"gen_ai.workflow.name": "refunds", "gen_ai.agent.name": "clerk"}, "refunds"),
        ({"gen_ai.agent.name": "clerk"}, "clerk"),
        ({}, "shop"),
    ],
)
def test_a_run_is_named_by_its_workflow_then_its_agent_then_its_service(api, attributes, code):
    trace = Trace()

    send_spans(api, trace.chat(1, "Hi", "Hello", attributes, parent=0))

    run = api.get(f"/runs/{trace.id}").json()
    assert (run["workflowCode"], run["traceId"], run["response"]) == (code, trace.id, "Hello")
    assert run["id"].replace("-", "") != trace.id


def test_the_outer_agent_names_the_run_and_a_provisional_workflow_is_not_left_listed(api):
    trace = Trace()
    send_spans(api, trace.agent(called="researcher", number=2, parent=1, lasts=1))

    send_spans(api, trace.agent(called="planner"))

    assert run_of(trace).workflow.code == "planner"
    assert [each["code"] for each in api.get("/workflows").json()] == ["planner"]


def test_a_grade_follows_its_run_when_the_root_span_renames_it(api):
    trace = Trace()
    send_spans(api, trace.agent(called="researcher", number=2, parent=1, lasts=1))
    api.put(f"/runs/{trace.id}/grading", {"grading": 30})

    send_spans(api, trace.agent(called="planner"))

    run = run_of(trace)
    assert run.headline.run_created_at == run.created_at
    assert [each["grading"] for each in api.get("/runs?band=red&workflow=planner").json()] == [30]
    assert api.get("/runs?band=red&workflow=researcher").json() == []


def test_child_root_late_child_and_all_again_make_one_run_of_three_spans(api):
    trace = Trace()
    spans = [trace.chat(2, "One", "1"), trace.agent(), trace.chat(3, "Two", "2")]

    for span in spans:
        send_spans(api, span)
    send_spans(api, *spans, *spans)

    run = Run.objects.get()
    assert trace_of(run).span_count == 3
    assert (run.status, run.notes) == ("Completed", [])
    assert (run.input, run.response, run.input_tokens) == ("One", "2", 20)
    assert [step.content for step in steps_of(run)] == ["One", "1", "Two", "2"]


def test_the_order_and_grouping_of_spans_never_change_the_run(api):
    chance = random.Random(5)
    outcomes = set()
    for _ in range(12):
        trace = Trace()
        spans = [
            trace.span(1, {"http.route": "/ask"}, parent=0, lasts=90),
            trace.agent({"gen_ai.usage.input_tokens": 20}, number=2, parent=1),
            trace.chat(3, "Question", "Draft", parent=2),
            trace.chat(4, "Again", "Answer", parent=2),
            trace.span(70, {"openinference.span.kind": "EVALUATOR"}, lasts=5),
            trace.chat(71, "Judge this", "Fine", parent=70),
        ]
        chance.shuffle(spans)
        for start, end in itertools.pairwise([0, *sorted(chance.sample(range(1, 6), 3)), 6]):
            send_spans(api, *spans[start:end])
        run = run_of(trace)
        began = run.created_at.timestamp() - trace.began / 1e9
        outcomes.add(
            (run.workflow.code, run.status, run.input, run.response, run.input_tokens, began)
        )

    assert outcomes == {("support", "Completed", "Question", "Answer", 20, 1)}


def test_a_trace_without_a_root_is_visible_and_marked_incomplete(api, api_as, owner):
    trace = Trace()
    send_spans(api, trace.chat(2, "Hi", "Hello"))

    (run,) = api.get("/runs").json()
    assert (run["status"], run["incomplete"]) == ("Running", True)
    assert "incomplete" in api.get(f"/runs/{run['id']}").json()["notes"][0]
    assert api_as(owner).get("/api/v1/runs").json()["rows"][0]["incomplete"] is True

    send_spans(api, trace.agent())
    assert api.get("/runs").json()[0]["incomplete"] is False


def test_a_span_whose_parent_is_in_another_service_is_a_root(api):
    trace = Trace()

    send_spans(api, trace.agent(parent=99, flags=0x301))

    assert (run_of(trace).status, run_of(trace).notes) == ("Completed", [])


def test_spans_whose_parents_form_a_loop_still_make_a_run(api):
    trace = Trace()

    send_spans(api, trace.chat(2, "a", "b", parent=3), trace.span(3, {}, parent=2))
    send_spans(api, trace.chat(4, "c", "d", parent=4))

    assert run_of(trace).input_tokens == 20


def test_a_trace_stays_out_of_the_list_until_it_has_a_genai_span(api):
    trace = Trace()
    send_spans(api, trace.span(1, {"http.route": "/ask"}, parent=0))
    assert api.get("/runs").json() == []
    assert not Workflow.objects.exists()

    send_spans(api, trace.chat(2, "Hi", "Hello"))

    assert [run["status"] for run in api.get("/runs").json()] == ["Completed"]


def test_two_brains_may_use_one_trace_id(api, api_of, other_brain):
    trace, rival = Trace(), api_of(other_brain)

    send_spans(api, trace.agent(), trace.chat(2, "Hi", "Ours"))
    send_spans(rival, trace.agent(), trace.chat(2, "Hi", "Theirs"))

    assert api.get(f"/runs/{trace.id}").json()["response"] == "Ours"
    assert "Ours" not in rival.get(f"/runs/{trace.id}/telemetry").content.decode()


def test_an_error_that_the_agent_recovered_from_does_not_fail_its_run(api):
    recovered, failed = Trace(), Trace()
    raised = event("exception", {"exception.type": "KeyError", "exception.message": "order"})

    send_spans(api, recovered.agent(), recovered.chat(2, "Hi", "", error="Overloaded"))
    send_spans(api, failed.agent(error="", events=[raised]))

    assert run_of(recovered).status == "Completed"
    assert (run_of(failed).status, run_of(failed).error) == ("Failed", "KeyError: order")


@pytest.mark.parametrize("encoding", ["application/json", PROTOBUF])
def test_nul_is_kept_as_a_visible_mark(api, encoding):
    trace = Trace()
    call = {"type": "tool_call", "id": "c\0", "name": "n\0", "arguments": {"k\0": {"j\0": "v\0"}}}
    odd = {"gen_ai.agent.version": "1\0", "gen_ai.response.id": "r\0", "gen_ai.request.model": "\0"}
    chat = trace.chat(2, "a\0b", {"role": "assistant", "parts": [call]}, odd)

    send_spans(api, trace.agent(called="x\0", name="s\0", error=""), chat, encoding=encoding)

    run = run_of(trace)
    assert (run.workflow.code, run.input, run.error) == ("x\ufffd", "a\ufffdb", "s\ufffd failed")
    assert steps_of(run)[1].tool_calls[0]["arguments"] == {"k\ufffd": {"j\ufffd": "v\ufffd"}}


def test_half_a_surrogate_pair_is_kept_as_a_visible_mark(api):
    trace = Trace()

    send_spans(api, trace.agent({"final_result": "cut \ud83d"}))

    assert run_of(trace).response == "cut \ufffd"


@pytest.mark.parametrize(
    "value", [-1, 2**63 - 1, 1e300, True, "", "[[1], null]", '[{"parts": [{"type": {}}]}]', [], {}]
)
def test_attributes_of_the_wrong_type_never_lose_a_trace(api, value):
    keys = """gen_ai.input.messages gen_ai.output.messages gen_ai.system_instructions output.value
        gen_ai.usage.input_tokens gen_ai.agent.name gen_ai.agent.version gen_ai.request.model
        gen_ai.tool.call.arguments gen_ai.tool.call.id gen_ai.evaluation.name final_result
        gen_ai.evaluation.score.value gen_ai.response.id llm.input_messages.0.message.role"""
    odd = dict.fromkeys(keys.split(), value)
    trace = Trace()
    tool = trace.span(3, odd | {"gen_ai.operation.name": "execute_tool"})

    send_spans(
        api, trace.agent(odd, endTimeUnixNano=str(2**64 - 1)), trace.chat(2, "", "", odd), tool
    )

    assert api.get(f"/runs/{trace.id}/telemetry").json()["status"] == "Completed"


def test_each_new_version_of_an_agent_marks_a_change_when_it_first_ran(api):
    old, new, newer = (Trace(seconds_ago=ago) for ago in (300, 200, 100))

    send_spans(api, old.agent(), resource={"service.version": "1.0"})
    for trace in (newer, new):
        versioned = trace.agent({"gen_ai.agent.version": "2.0"})
        send_spans(api, versioned, resource={"service.version": "1.0"})

    marks = dict(WorkflowChange.objects.values_list("version", "at"))
    assert marks == {"1.0": run_of(old).created_at, "2.0": run_of(new).created_at}


def test_exports_of_one_trace_at_the_same_moment_make_one_whole_run(server):
    traces = [Trace() for _ in range(5)]
    exports = [span_export(*(t.chat(n, f"Q{n}", f"A{n}") for t in traces)) for n in range(2, 8)]
    exports.append(span_export(*(trace.agent() for trace in reversed(traces))))

    with server.tenant().http() as http, ThreadPoolExecutor(8) as pool:
        sent = pool.map(lambda each: http.post("/v1/traces", json=each), exports * 2)
        assert {response.status_code for response in sent} == {200}
        runs = http.get("/runs").json()
        totals = [http.get(f"/runs/{run['id']}/telemetry").json()["totals"] for run in runs]

    assert [(run["workflowCode"], run["response"]) for run in runs] == [("support", "A7")] * 5
    assert {each["gen_ai.usage.input_tokens"] for each in totals} == {60}
