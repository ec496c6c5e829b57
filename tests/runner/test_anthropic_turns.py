"""The turns that only Anthropic has: its own tools, a pause, bound thinking and a refusal."""

import json

import pytest

from tests.support.declarations import tool
from tests.support.runs import ANTHROPIC, start, steps
from tests.support.scripted_model import call, say
from workflows.models import Run
from workflows.operations.runs import add_step

SEARCH = {"type": "server_tool_use", "id": "srv_1", "name": "web_search", "input": {"query": "q"}}
PAGE = {
    "type": "web_search_result",
    "url": "https://shop.example",
    "title": "Shop",
    "encrypted_content": "sealed",
}
FOUND = {"type": "web_search_tool_result", "tool_use_id": "srv_1", "content": [PAGE]}
NINE = {"type": "text", "text": "Nine."}


@pytest.fixture
def answering(agent, service):
    def with_replies(*replies, **more):
        web = tool("web", native={"type": "web_search"})
        agent(
            web,
            model=ANTHROPIC,
            tools=["web", "list_users"],
            variables={"ANTHROPIC_BASE_URL": service.url},
        )
        bodies = (
            {"stop_reason": reason, "content": content, **more} for reason, content in replies
        )
        service.respond = lambda request: (200, next(bodies))

    return with_replies


def test_a_paused_search_is_handed_back_whole_and_goes_on(answering, run, service):
    answering(("pause_turn", [SEARCH, FOUND]), ("end_turn", [NINE]))

    done = run(inputMessage="When do they open?")

    assert (done.response, done.error) == ("Nine.", "")
    handed_back = service.requests[1].json["messages"][-1]
    assert [block["type"] for block in handed_back["content"]] == [SEARCH["type"], FOUND["type"]]
    assert handed_back["content"][1]["content"][0]["encrypted_content"] == "sealed"


def test_a_paused_turn_goes_on_in_its_container(answering, run, service):
    container = {"id": "container_1", "expires_at": "2030-01-01T00:00:00Z"}
    answering(("pause_turn", [SEARCH]), ("end_turn", [FOUND, NINE]), container=container)

    assert run().response == "Nine."
    assert service.requests[1].json["container"] == "container_1"


def test_thinking_and_calls_are_handed_back_in_their_order(answering, run, service):
    def thought_and_call(name):
        yield {"type": "thinking", "thinking": "Hm.", "signature": name}
        yield {"type": "tool_use", "id": name, "name": "list_users", "input": {}}

    content = [*thought_and_call("first"), *thought_and_call("second")]
    answering(("tool_use", content), ("end_turn", [NINE]))

    assert run().response == "Nine."
    assert service.requests[1].json["messages"][1]["content"] == content


def test_a_reply_with_half_a_character_in_its_thinking_is_still_an_answer(answering, run):
    answering(("end_turn", [{"type": "thinking", "thinking": "\ud83d", "signature": "s"}, NINE]))

    assert run().response == "Nine."


@pytest.mark.filterwarnings("ignore:.*rejected a replayed thinking block")
@pytest.mark.parametrize("how", ["async", "sync"])
@pytest.mark.parametrize("name", ["claude-sonnet-5-5", "claude-sonnet-5-6"])
def test_thinking_made_stale_by_a_new_tool_is_refused_only_once(agent, api, work, model, name, how):
    agent(model=name, tools=["find_available_tools"], available_tools=["list_users"])
    finding = call("find_available_tools", query="list_users").but(thinking="Hm.")
    model.script(finding, call("list_users"), call("list_users"), call("list_users"), say("Done."))

    api.post(f"/workflows/WF/run/{how}", {"inputMessage": "Who is here?"})
    work()

    assert Run.objects.get().response == "Done."
    assert len(model.rejections) == 1


def test_a_reply_stored_without_the_places_of_its_calls_resumes(agent, api, work, model):
    """As release 0.1.0 stored them."""
    agent(model=ANTHROPIC, tools=["list_users"], thinking="extended")
    thought = {"content": "Hm.", "signature": "signed", "provider_name": "anthropic"}
    kept = {"parts": [thought | {"part_kind": "thinking"}], "provider_name": "anthropic"}
    resumed = start(api)
    add_step(
        resumed,
        role="assistant",
        tool_calls=[{"id": "old", "name": "list_users", "arguments": {}}],
        native={"provider_parts": json.dumps([kept | {"kind": "response"}])},
    )
    model.script(say("Done."))

    work()

    assert steps(resumed, "assistant")[-1].content == "Done."
    handed_back = model.requests[0].body["messages"][1]["content"]
    assert [block["type"] for block in handed_back] == ["thinking", "tool_use"]


def test_a_refusal_fails_the_run_and_is_not_asked_again(answering, run, service):
    answering(("refusal", []))

    assert "refused" in run().error
    assert len(service.requests) == 1
