"""The turns that only Anthropic has: its own tools, a pause, and a refusal."""

import pytest

from tests.support.declarations import tool
from tests.support.runs import ANTHROPIC

SEARCH = {"type": "server_tool_use", "id": "srv_1", "name": "web_search", "input": {"query": "q"}}
PAGE = {
    "type": "web_search_result",
    "url": "https://shop.example",
    "title": "Shop",
    "encrypted_content": "sealed",
}
FOUND = {"type": "web_search_tool_result", "tool_use_id": "srv_1", "content": [PAGE]}


@pytest.fixture
def answering(agent, service):
    def with_replies(*replies):
        web = tool("web", native={"type": "web_search"})
        agent(web, model=ANTHROPIC, tools=["web"], variables={"ANTHROPIC_BASE_URL": service.url})
        bodies = ({"stop_reason": reason, "content": content} for reason, content in replies)
        service.respond = lambda request: (200, next(bodies))

    return with_replies


def test_a_paused_search_is_handed_back_whole_and_goes_on(answering, run, service):
    answering(("pause_turn", [SEARCH, FOUND]), ("end_turn", [{"type": "text", "text": "Nine."}]))

    done = run(inputMessage="When do they open?")

    assert (done.response, done.error) == ("Nine.", "")
    handed_back = service.requests[1].json["messages"][-1]
    assert [block["type"] for block in handed_back["content"]] == [SEARCH["type"], FOUND["type"]]
    assert handed_back["content"][1]["content"][0]["encrypted_content"] == "sealed"


def test_a_refusal_fails_the_run_and_is_not_asked_again(answering, run, service):
    answering(("refusal", []))

    assert "refused" in run().error
    assert len(service.requests) == 1
