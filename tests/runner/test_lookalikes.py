"""Model servers that keep only part of a provider's protocol."""

import json

import pytest

from runner import retries
from tests.support.runs import ANTHROPIC, OPENAI, read_stream, steps
from workflows.models import Run

CALL = {"function": {"name": "list_users", "arguments": {}}}
TOOL_USE = {"type": "tool_use", "id": "t", "name": "list_users", "input": {}}
WHOLE = {
    OPENAI: [
        {"choices": [{"message": {"tool_calls": [CALL]}}]},
        {"choices": [{"message": {"content": "One."}}], "usage": {"prompt_tokens": 0}},
    ],
    ANTHROPIC: [{"content": [TOOL_USE]}, {"content": [{"type": "text", "text": "One."}]}],
}
TEXT = "One\u2028two."
STREAMED = {
    OPENAI: [{"choices": [{"index": 0, "delta": {"content": TEXT}}]}, "[DONE]"],
    ANTHROPIC: [
        {"type": "message_start", "message": {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": TEXT}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}},
        {"type": "message_stop"},
    ],
}


@pytest.fixture(params=[OPENAI, ANTHROPIC])
def provider(request, agent, service, monkeypatch):
    monkeypatch.setattr(retries, "RETRY_SECONDS", ())
    monkeypatch.setattr(retries, "OUTAGE_SECONDS", ())
    urls = {"OPENAI_BASE_URL": service.url, "ANTHROPIC_BASE_URL": service.url}
    agent(model=request.param, variables=urls, tools=["list_users"])
    return request.param


def framed(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n"


@pytest.mark.parametrize("how", ["async", "sync"])
def test_a_server_that_never_streams_and_sends_the_bare_reply_is_asked_once_a_turn(
    provider, service, api, work, how
):
    service.respond = lambda request: (200, WHOLE[provider][len(service.requests) - 1])
    response = api.post(f"/workflows/WF/run/{how}", {"inputMessage": "Who is here?"})
    work()

    run = Run.objects.get()
    assert (run.response, run.error, run.cost, len(service.requests)) == ("One.", "", None, 2)
    assert "owner@acme.example" in steps(run, "tool")[0].content
    assert how == "async" or {"type": "text", "delta": "One."} in read_stream(response)


@pytest.mark.parametrize("kind", ["text/event-stream", "text/plain"])
def test_a_stream_needs_no_usage_and_no_reason_if_it_says_that_it_is_over(
    provider, service, api, work, kind
):
    body = "".join(map(framed, STREAMED[provider]))

    def answer(request, connection):
        connection.begin(200, {"Content-Type": kind})
        connection.wfile.write(body.encode())

    service.answer = answer
    api.post("/workflows/WF/run/sync", {"inputMessage": "Count."})
    work()

    run = Run.objects.get()
    assert (run.response, run.error) == (TEXT, "")


def test_an_answer_with_no_reply_in_it_fails_the_run_with_advice(provider, service, api, work):
    service.respond = lambda request: (200, {"error": "No model is loaded"})
    api.post("/workflows/WF/run/sync", {"inputMessage": "Count."})
    work()

    assert "No model is loaded" in Run.objects.get().error
