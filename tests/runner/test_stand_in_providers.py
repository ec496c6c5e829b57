"""The scripted model refuses what a provider would, or the tests that use it would prove little."""

import httpx2
import pytest

HELLO = [{"role": "user", "content": "Hello."}]
CLAUDE = {"model": "claude-sonnet-5-6", "max_tokens": 2000, "messages": HELLO}
CHAT = {"model": "gpt-6-luna", "messages": HELLO}
RESPONSE = {"model": "gpt-6.2-sol", "input": HELLO}
VALID = {"messages": CLAUDE, "chat/completions": CHAT, "responses": RESPONSE}
ODD_PARAMETER = {"name": "t", "input_schema": {"type": "object", "properties": {"$top": {}}}}
UNSEALED = {"type": "reasoning", "id": "rs_1", "summary": []}
UNASKED = {"role": "tool", "tool_call_id": "1", "content": "Done."}


@pytest.mark.parametrize(
    ("path", "change", "reason"),
    [
        ("messages", {"max_token": 1}, "max_token: extra inputs"),
        ("messages", {"messages": [{"role": "user"}]}, "messages.0.content: field required"),
        ("messages", {"model": "claude-sonnet-4-5"}, "does not exist"),
        ("messages", {"thinking": {"type": "enabled", "budget_tokens": 1024}}, "support thinking"),
        ("messages", {"thinking": {"type": "deep"}}, "no such type"),
        ("messages", {"tools": [ODD_PARAMETER]}, "'$top' should match"),
        ("chat/completions", {"max_tokens": 9}, "max_completion_tokens"),
        ("chat/completions", {"messages": [*HELLO, UNASKED]}, "have the results"),
        ("chat/completions", {"tools": [{"type": "function", "function": {"name": "t"}}]}, "/v1/"),
        ("responses", {"max_output_tokens": "9"}, "is not int"),
        ("responses", {"reasoning": {"effort": "none"}}, "support the effort"),
        ("responses", {"store": False, "input": [*HELLO, UNSEALED]}, "not found"),
    ],
)
def test_a_request_that_breaks_one_rule_is_refused(model, path, change, reason):
    model.script("Hello.")
    with httpx2.Client(base_url=f"{model.url}/v1", trust_env=False, timeout=60) as http:
        assert http.post(path, json=VALID[path]).status_code == 200
        assert reason in http.post(path, json=VALID[path] | change).json()["error"]["message"]
