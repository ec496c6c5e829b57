import pytest

from tests.support.otlp import PROTOBUF, Trace, event, send_logs, send_spans
from traces.queries.spans import scores_of
from workflows.models import Run

RESULT = {"gen_ai.evaluation.name": "quality", "gen_ai.evaluation.score.value": 4}
FLATTENED = {"annotations.0.annotation.name": "quality", "annotations.0.annotation.score": 4}


@pytest.fixture
def scale(deploy):
    def configure(low=1, high=5, direction="higher-is-better"):
        deploy({}, grading={"name": "quality", "min": low, "max": high, "direction": direction})

    return configure


def shown():
    return [(score.name, score.value) for score in scores_of(Run.objects.get())]


def test_a_score_sent_before_its_trace_is_held_and_then_grades_the_run(api, scale):
    scale()
    trace = Trace(seconds_ago=5)
    score = trace.score("quality", 2, {"gen_ai.evaluation.explanation": "Rude\0"})

    send_logs(api, score, encoding=PROTOBUF)
    assert api.get("/runs").json() == []
    send_spans(api, trace.agent())

    assert Run.objects.get().grades.get().reason == "Rude\ufffd"
    (point,) = api.get("/workflows/support/grading").json()["points"]
    assert (point["average"], point["graded"], point["runs"]) == (25, 1, 1)


@pytest.mark.parametrize(
    "carrier",
    [
        lambda trace: trace.span(2, {}, events=[event("gen_ai.evaluation.result", RESULT)]),
        lambda trace: trace.span(2, RESULT, lasts=0),
        lambda trace: trace.span(2, RESULT | {"gen_ai.evaluation.score.value": "4.0"}),
        lambda trace: trace.span(2, FLATTENED),
        lambda trace: Trace().span(
            1, FLATTENED, parent=0, links=[{"traceId": trace.id, "spanId": f"{1:016x}"}]
        ),
        lambda trace: Trace().span(1, RESULT | {"gen_ai.response.id": "resp-1"}, parent=0),
    ],
    ids=[
        "span event",
        "span of no length",
        "as text",
        "OpenInference",
        "linked span",
        "response id",
    ],
)
@pytest.mark.parametrize("score_first", [True, False])
def test_a_score_may_ride_on_a_span(api, scale, carrier, score_first):
    scale()
    trace = Trace()
    judged = [trace.agent(), trace.chat(3, "Hi", "Hello", {"gen_ai.response.id": "resp-1"})]
    exports = [[carrier(trace)], judged]

    for spans in exports if score_first else reversed(exports):
        send_spans(api, *spans)

    assert Run.objects.get().grading == 75


def test_a_log_record_may_name_only_the_response_that_it_judges(api, scale):
    scale()
    trace = Trace()
    send_spans(api, trace.chat(2, "Hi", "Hello", {"gen_ai.response.id": "resp-1"}))

    send_logs(api, trace.score("quality", 5, {"gen_ai.response.id": "resp-1"}) | {"traceId": ""})

    assert Run.objects.get().grading == 100


@pytest.mark.parametrize(
    ("direction", "value", "grade"),
    [("higher", 0, 0), ("higher", True, 100), ("higher", 0.425, 43), ("lower", 0.1, 90)],
)
def test_a_score_is_mapped_by_the_scale_and_direction(api, scale, direction, value, grade):
    scale(0, 1, direction)
    trace = Trace()
    send_spans(api, trace.agent())

    send_logs(api, trace.score("quality", value))

    assert Run.objects.get().grading == grade


def test_no_scale_is_ever_guessed(api):
    trace = Trace()
    send_spans(api, trace.agent())

    send_logs(api, trace.score("quality", 80))

    assert (Run.objects.get().grading, shown()) == (None, [("quality", 80)])


def test_other_scores_and_those_off_the_scale_are_shown_but_set_no_grade(api, scale):
    scale()
    trace = Trace()
    send_spans(api, trace.agent())

    send_logs(
        api,
        trace.score("toxicity", 3, at=1),
        trace.score("quality", 80, at=2),
        trace.score("quality", 1, {"error.type": "timeout"}, at=3),
    )

    assert Run.objects.get().grading is None
    assert shown() == [("toxicity", 3), ("quality", 80), ("quality", 1)]


def test_a_repeated_or_older_score_does_not_undo_a_later_grade(api, scale):
    scale()
    trace = Trace()
    send_spans(api, trace.agent())
    send_logs(api, trace.score("quality", 5, at=9))
    api.put(f"/runs/{trace.id}/grading", {"grading": 10})

    send_logs(api, trace.score("quality", 5, at=9), trace.score("quality", 3, at=1))
    send_spans(api, trace.chat(2, "Late", "span"))

    assert (Run.objects.get().grading, shown()) == (10, [("quality", 3), ("quality", 5)])


def test_a_graded_run_takes_its_grade_along_when_its_root_renames_it(api, scale):
    scale()
    trace = Trace(seconds_ago=5)
    send_spans(api, trace.chat(2, "Hi", "Hello"))
    send_logs(api, trace.score("quality", 5))

    send_spans(api, trace.agent(called="refunds"))

    (point,) = api.get("/workflows/refunds/grading").json()["points"]
    assert (point["average"], point["runs"]) == (100, 1)
    assert not api.get("/workflows/shop/grading").json().get("points")
