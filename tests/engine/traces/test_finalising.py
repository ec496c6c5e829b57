from datetime import timedelta
from decimal import Decimal

import pytest

from engine.traces.finalising import WAIT_FOR_GENAI, WAIT_FOR_ROOT
from feed.models import Item
from tests.support.otlp import Trace, event, finalise, send_logs, send_spans
from tests.support.tenants import workflow
from tests.support.work import sweep
from traces.models import SpanBatch
from traces.queries.spans import scores_of
from workflows.models import Run

INTERRUPT = event("exception", {"exception.type": "langgraph.errors.GraphInterrupt"})


def judge(**frontmatter):
    return workflow(
        "JUDGE", trigger="workflowrun:complete", trigger_mode="automatic", **frontmatter
    )


@pytest.fixture
def judged(deploy):
    """The trace ids of the runs for which an eval has started."""
    deploy(judge(), learning_mode="high")
    return lambda: [run.subject.trace_id for run in Run.objects.filter(origin="eval")]


def test_an_eval_starts_once_and_only_after_the_spans_have_stopped_coming(api, work, judged):
    trace = Trace()
    send_spans(api, trace.agent())
    work()
    assert judged() == []

    finalise(work)
    send_spans(api, trace.agent(), trace.chat(2, "Late", "Still shown"))
    finalise(work)

    assert judged() == [trace.id]
    assert Run.objects.get(trace_id=trace.id).response == "Still shown"


def test_an_eval_grades_only_the_workflows_that_it_names(api, work, deploy):
    deploy(judge(grades=["refunds"]), learning_mode="high")

    send_spans(api, Trace().agent(called="refunds"), Trace().agent(called="support"))
    finalise(work)

    assert Run.objects.get(origin="eval").subject.workflow.code == "refunds"


def test_a_failed_run_raises_one_item_and_is_not_evaluated(api, work, judged):
    trace = Trace()
    for _ in range(2):
        send_spans(api, trace.agent(error="Out of credit"))
        finalise(work)

    item = Item.objects.get()
    assert (item.kind, item.title, item.count) == ("failed_run", "support failed: Out of credit", 1)
    assert judged() == []


@pytest.mark.parametrize(
    "ending",
    [
        {"error": "", "events": [INTERRUPT]},
        {"error": "GraphInterrupt((Interrupt(value='Refund?'),))"},
        {"error": "", "attributes": {"error.type": "pydantic_ai.exceptions.ApprovalRequired"}},
    ],
)
def test_a_pause_is_no_failure_and_only_the_resumed_run_is_graded(api, work, judged, ending):
    paused, resumed = Trace(), Trace()

    send_spans(api, paused.chat(2, "Refund 7", "Asking"), paused.agent(**ending))
    finalise(work)
    send_spans(api, resumed.chat(2, "Refund 7", "Refunded"), resumed.agent())
    finalise(work)

    assert not Item.objects.exists()
    assert "paused" in Run.objects.get(trace_id=paused.id, status="Completed").notes[0]
    assert judged() == [resumed.id]


def test_a_tool_that_runs_beside_a_paused_one_does_not_end_the_pause(api, work, judged):
    trace = Trace()
    pause = trace.span(2, {"gen_ai.tool.name": "refund"}, events=[INTERRUPT])

    send_spans(api, pause, trace.span(3, {"gen_ai.tool.name": "lookup"}), trace.agent())
    finalise(work)

    assert "paused" in Run.objects.get().notes[0]
    assert judged() == []


def test_a_failure_after_a_pause_is_still_a_failure(api, work):
    trace = Trace()
    pause = trace.span(2, {"gen_ai.tool.name": "refund"}, error="", events=[INTERRUPT])
    tool = trace.span(3, {"gen_ai.tool.name": "refund"}, error="Card declined")

    send_spans(api, pause, tool, trace.agent(error="Card declined"))
    finalise(work)

    assert Item.objects.get().kind == "failed_run"


def test_a_trace_whose_root_never_comes_ends_incomplete_and_is_graded_if_it_does(api, work, judged):
    trace = Trace()
    send_spans(api, trace.chat(2, "Hi", "Hello"))
    finalise(work)
    assert Run.objects.get().status == "Running"

    finalise(work, after=WAIT_FOR_ROOT)
    assert "incomplete" in Run.objects.get(status="Completed").notes[0]
    assert judged() == []

    send_spans(api, trace.agent())
    finalise(work)
    assert Run.objects.get(trace_id=trace.id).notes == []
    assert judged() == [trace.id]


def test_an_agent_that_waits_for_approval_inside_its_trace_stays_running(api, work):
    trace = Trace()
    asked = api.post("/waitpoints", {"key": "k", "title": "Refund?", "runId": trace.id})
    assert asked.status_code == 201
    send_spans(api, trace.chat(2, "Refund 7", "Asking"))

    finalise(work, after=timedelta(hours=9))

    assert Run.objects.get().status == "Running"


def test_spans_that_never_make_a_run_are_discarded_in_the_end(api, work):
    kept, plain = Trace(), Trace()
    send_spans(api, kept.agent(), plain.span(1, {"http.route": "/"}, parent=0))
    finalise(work)
    assert SpanBatch.objects.count() == 2

    finalise(work, after=WAIT_FOR_GENAI)

    assert [batch.trace_id for batch in SpanBatch.objects.all()] == [kept.id]


def test_a_run_whose_transcript_was_removed_takes_scores_but_no_more_spans(api, work, settings):
    settings.TRANSCRIPT_DAYS = 1
    trace = Trace(seconds_ago=200_000)
    send_spans(api, trace.agent(), trace.chat(2, "Hi", "Hello"))
    sweep("remove old transcripts")

    again = send_spans(api, trace.chat(2, "Hi", "Hello"))
    send_logs(api, trace.score("quality", 1))
    finalise(work, after=WAIT_FOR_GENAI)

    assert "removed" in again.json()["partialSuccess"]["errorMessage"]
    run = Run.objects.get()
    assert (run.status, run.response, run.input_tokens) == ("Completed", "", 10)
    assert scores_of(run).count() == 1


def test_a_run_has_a_cost_only_where_every_price_is_known(api, work):
    known, mixed = Trace(), Trace()
    unlisted = mixed.chat(3, "c", "d", {"gen_ai.request.model": "home-made"})

    send_spans(api, known.agent(), known.chat(2, "a", "b", tokens=(1_000, 100)))
    send_spans(api, mixed.agent(), mixed.chat(2, "a", "b"), unlisted)
    finalise(work)

    costs = dict(Run.objects.values_list("trace_id", "cost"))
    assert Decimal("0.001") < costs[known.id] < Decimal("0.01")
    assert costs[mixed.id] is None
