"""Chats against a real server, where the stream and the worker meet only in the database."""

import threading

import pytest

from tests.support.runs import ANTHROPIC, OPENAI, events_in
from tests.support.scripted_model import API_KEY, say
from tests.support.server import eventually
from tests.support.tenants import workflow


@pytest.fixture
def ending():
    """Holds back the end of a reply."""
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def http(server, model):
    files = workflow("OPENAI", model=OPENAI) | workflow("ANTHROPIC", model=ANTHROPIC)
    with server.tenant(files, model.variables).http() as client:
        yield client


def hear(events, text):
    heard = ""
    while heard != text:
        heard += next(events).get("delta", "")
        assert text.startswith(heard)


def begin(http, code="OPENAI"):
    return http.stream("POST", f"/workflows/{code}/run/sync", json={"inputMessage": "Hi"})


@pytest.mark.parametrize("code", ["OPENAI", "ANTHROPIC"])
def test_text_arrives_while_the_model_is_still_writing(http, model, ending, code):
    model.script(say(f"The key is {API_KEY}, I hear", until=ending))
    with begin(http, code) as response:
        events = events_in(response.iter_lines())
        hear(events, "The key is [secret], I hear")
        ending.set()
        assert list(events) == [{"type": "done"}]


def test_stopping_aborts_the_model_call_and_keeps_what_was_said(http, model, ending):
    model.script(say("Once upon a time,", until=ending), say("The end."))
    with begin(http) as response:
        events = events_in(response.iter_lines())
        run = next(events)["runId"]
        hear(events, "Once upon a time,")
        assert http.post(f"/runs/{run}/stop").json() == {"runId": run, "status": "AwaitingInput"}
        assert list(events) == [{"type": "done"}]
    assert model.hung_up.wait(30)

    next_turn = http.post(f"/runs/{run}/messages", json={"inputMessage": "Go on"})
    hear(events_in(next_turn.iter_lines()), "The end.")
    assert model.requests[1].said_by("assistant") == ["Once upon a time,"]


def test_a_caller_that_disconnects_fails_the_run(http, model, ending):
    model.script(say("Once,", until=ending))
    with begin(http) as response:
        events = events_in(response.iter_lines())
        run = next(events)["runId"]
        hear(events, "Once,")
    assert "disconnected" in eventually(lambda: http.get(f"/runs/{run}").json()["error"])
    assert model.hung_up.wait(30)


@pytest.mark.soak
def test_a_chat_outlives_a_server_that_is_told_to_stop(own_server, model, ending):
    model.script(say("Once,", until=ending), say("Afresh."))
    own_server.start()
    with own_server.tenant(workflow("OPENAI", model=OPENAI), model.variables).http() as http:
        with begin(http) as response:
            events = events_in(response.iter_lines())
            run = next(events)["runId"]
            hear(events, "Once,")
            own_server.stop()
        own_server.start()
        assert eventually(lambda: http.get(f"/runs/{run}").json()["response"]) == "Afresh."


@pytest.mark.soak
def test_text_arrives_live_from_a_worker_in_another_process(own_server, model, ending):
    worker = own_server.start("--no-worker").spawn("worker")
    model.script(say("From the worker.", until=ending))
    tenant = own_server.tenant(workflow("OPENAI", model=OPENAI), model.variables)
    try:
        with tenant.http() as http, begin(http) as response:
            events = events_in(response.iter_lines())
            hear(events, "From the worker.")
            ending.set()
            assert list(events) == [{"type": "done"}]
    finally:
        worker.kill()
        worker.wait()
