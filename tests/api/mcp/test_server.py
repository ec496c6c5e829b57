"""MCP, through the official client and a real server."""

import asyncio
import json
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from runner.tools.registry import TOOLS
from tests.support.command_line import Operator, in_background
from tests.support.tenants import workflow

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
ACCEPT = {"Accept": "application/json, text/event-stream"}
REFUND = {"key": "refund-17", "title": "Refund A-17", "tool": "refund", "arguments": {"amount": 40}}
PROMPT = {"tool_name": "Bash", "input": {"command": "make"}, "tool_use_id": "toolu_1", "new": 1}


@pytest.fixture
def operator(server):
    with Operator(server.tenant(workflow("FIX", "Fixed it.", type="TRIGGERED"))) as made:
        yield made


@asynccontextmanager
async def connected(tenant, key=None, mode="auto"):
    headers = {"Authorization": f"Bearer {key or tenant.key}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(f"{tenant.url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


def call(operator, name, arguments, **connection):
    async def calling():
        async with connected(operator.tenant, **connection) as client:
            return await client.call_tool(name, arguments)

    return asyncio.run(calling())


def output(*args, **connection):
    result = call(*args, **connection)
    assert not result.is_error, result.content
    return result.content[0].text


def refusal(*args, **connection):
    result = call(*args, **connection)
    assert result.is_error, result.content
    return result.content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_it_offers_the_registrys_direct_tools_and_the_approval_tools(operator, mode):
    async def talk():
        async with connected(operator.tenant, mode=mode) as client:
            with pytest.raises(MCPError, match="Unknown tool"):
                await client.call_tool("launch", {})
            return (await client.list_tools()).tools, await client.call_tool("list_users", {})

    tools, users = asyncio.run(talk())

    direct = {name for name, tool in TOOLS.items() if tool.direct}
    schemas = {tool.name: tool.input_schema for tool in tools}
    assert schemas.keys() == direct | {"request_approval", "get_approval", "permission_prompt"}
    assert schemas["set_run_grading"] == TOOLS["set_run_grading"].schema()
    assert operator.tenant.emails["owner"] in users.content[0].text


def test_a_key_is_offered_only_the_tools_that_its_scopes_allow(operator):
    key = operator.tenant.agent_key

    async def listed():
        async with connected(operator.tenant, key) as client:
            return {tool.name for tool in (await client.list_tools()).tools}

    asking = {"request_approval", "get_approval", "permission_prompt", "send_message"}
    assert asyncio.run(listed()) == asking | {"create_inbox_entry"}
    assert json.loads(output(operator, "request_approval", REFUND, key=key))["status"] == "PENDING"
    assert "the read scope" in call(operator, "list_users", {}, key=key).content[0].text


def test_only_a_brain_key_from_no_foreign_origin_gets_in(operator):
    def status(secret, **headers):
        with operator.tenant.http(secret) as http:
            return http.post("/mcp", json=PING, headers=ACCEPT | headers).status_code

    assert status(operator.tenant.key) == 200
    assert status("wrong") == status(operator.tenant.tokens["owner"]) == 401
    assert status(operator.tenant.key, Origin="https://elsewhere.example") == 403
    assert operator.agent.get("/mcp").status_code == 405
    broken = {"content": "{", "headers": ACCEPT | {"Content-Type": "application/json"}}
    assert operator.agent.post("/mcp", **broken).status_code == 400


def test_a_refusal_is_a_tool_error_that_a_model_can_act_on(operator):
    assert "only inside a run" in refusal(operator, "ask_human", {"question": "Which?"})
    assert "title is required" in refusal(operator, "request_approval", {"key": "k"})
    assert "U+0000" in refusal(operator, "request_approval", {"key": "k", "title": "\0"})


def test_approving_a_task_needs_an_approving_key_and_returns_once_it_has_settled(operator):
    entry = operator.post("/inbox", title="Rude reply", body="It said go away.")
    task = operator.post(f"/inbox/{entry['id']}/tasks", workflowCode="FIX")["reference"]
    operator.card()
    approve = ("update_inbox_task", {"inbox_task_reference": task, "status": "RUNNING"})

    assert "--can-approve" in refusal(operator, *approve)
    assert "COMPLETED" in output(operator, *approve, key=operator.tenant.approving_key)
    assert "Fixed it." in operator.json("task", "get", task)["response"]


def test_an_approval_comes_back_edited_to_one_claimant_and_to_no_other_brain(operator, server):
    asked = json.loads(output(operator, "request_approval", REFUND))
    assert asked["status"] == "PENDING"
    waiting = in_background(output, operator, "get_approval", {"id": asked["id"], "wait": 60})
    operator.approve(operator.card(), {"amount": 25})

    decision = json.loads(waiting.result())

    assert (decision["status"], decision["arguments"]) == ("APPROVED", {"amount": 25})
    assert json.loads(output(operator, "request_approval", REFUND))["status"] == "TAKEN"
    rival = json.loads(output(operator, "get_approval", {"id": asked["id"], "claimant": "rival"}))
    assert rival["status"] == "TAKEN"
    outsider = server.tenant().key
    assert "not found" in refusal(operator, "get_approval", {"id": asked["id"]}, key=outsider)


def test_the_permission_prompt_allows_with_the_approved_input(operator):
    prompting = in_background(output, operator, "permission_prompt", PROMPT, mode="legacy")
    operator.approve(operator.card(prompting), {"command": "make test"})

    allowed = {"behavior": "allow", "updatedInput": {"command": "make test"}}
    assert json.loads(prompting.result()) == allowed


def test_the_permission_prompt_denies_everything_but_an_approval(operator):
    prompting = in_background(output, operator, "permission_prompt", PROMPT)
    operator.reject(operator.card(prompting), "Not on a Friday.")

    verdict = json.loads(prompting.result())

    assert verdict["behavior"] == "deny"
    assert "Not on a Friday." in verdict["message"]
    assert (
        json.loads(output(operator, "permission_prompt", {"input": "make"}))["behavior"] == "deny"
    )


def test_the_permission_prompt_denies_once_its_key_is_revoked(operator, server):
    # Over plain HTTP, since the official client would go on to list the tools, and be refused.
    asked = {"method": "tools/call", "params": {"name": "permission_prompt", "arguments": PROMPT}}
    prompting = in_background(operator.agent.post, "/mcp", json=PING | asked, headers=ACCEPT)
    card = operator.card(prompting)

    server.call("tests.support.shortcuts.revoke_keys", organisation=operator.tenant.organisation)
    operator.approve(card)

    assert "deny" in prompting.result().text
    assert "revoked" in prompting.result().text


def test_a_request_may_be_spelt_as_it_is_over_http(operator):
    routed = REFUND | {"assignedTo": operator.tenant.emails["owner"], "timeoutSeconds": 60}

    asked = json.loads(output(operator, "request_approval", routed))

    assert operator.post("/waitpoints", **routed)["id"] == asked["id"]


@pytest.mark.soak
def test_a_waiting_prompt_does_not_keep_the_server_from_stopping(own_server):
    with Operator(own_server.start("--no-worker").tenant()) as operator:
        prompting = in_background(output, operator, "permission_prompt", PROMPT)
        operator.card(prompting)

        own_server.stop()

        assert own_server.process.returncode == 0
        assert prompting.exception(timeout=60)
        assert "Traceback" not in own_server.log.read_text()


def test_of_workers_that_share_a_key_and_name_no_claimant_one_is_told_to_act(operator):
    asked = json.loads(output(operator, "request_approval", REFUND))
    waiting = {"id": asked["id"], "wait": 60}
    workers = [in_background(output, operator, "get_approval", waiting) for _ in range(3)]
    operator.approve(operator.card())

    statuses = sorted(json.loads(worker.result())["status"] for worker in workers)

    assert statuses == ["APPROVED", "TAKEN", "TAKEN"]


def test_a_worker_whose_reply_was_lost_asks_again_as_the_claimant_it_was_given(operator):
    first, second = (json.loads(output(operator, "request_approval", REFUND)) for _ in range(2))
    operator.approve(operator.card())

    def status_for(worker):
        asking = {name: worker[name] for name in ("id", "claimant")}
        return json.loads(output(operator, "get_approval", asking))["status"]

    assert [status_for(each) for each in (first, second, first)] == [
        "APPROVED",
        "TAKEN",
        "APPROVED",
    ]


def test_the_permission_prompt_allows_a_call_once(operator):
    prompting = in_background(output, operator, "permission_prompt", PROMPT)
    operator.approve(operator.card(prompting))

    verdicts = map(json.loads, [prompting.result(), output(operator, "permission_prompt", PROMPT)])

    assert [verdict["behavior"] for verdict in verdicts] == ["allow", "deny"]


def test_an_answer_that_belongs_to_one_of_the_brains_runs_is_refused_to_a_key(server):
    asking = [{"variable": "answer", "tool": "ask_human", "parameters": {"question": "Which?"}}]
    with Operator(server.tenant(workflow("ASK", input_tools=asking))) as operator:
        operator.post("/workflows/ASK/run/async", inputMessage="Go.")
        [item] = operator.items("run_needs_human")
        operator.run("inbox", "act", item["id"], "--action", "answer", "--input", "This.", "--yes")

        assert "belongs to the run" in refusal(operator, "get_approval", {"id": item["source_id"]})


def test_each_tool_says_whether_it_reads_adds_or_changes(operator):
    async def listing():
        async with connected(operator.tenant) as client:
            return {tool.name: tool.annotations for tool in (await client.list_tools()).tools}

    hints = asyncio.run(listing())

    reading = {name for name in hints if name.startswith(("list_", "get_", "search_", "find_"))}
    # Reading an approval is what claims it.
    assert {name for name in hints if hints[name].read_only_hint} == reading - {"get_approval"}
    assert hints["update_inbox_task"].destructive_hint
    assert hints["send_message"].destructive_hint is False
    assert hints["get_skill"].open_world_hint is False
