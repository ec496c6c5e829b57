"""A caller that has gone claims nothing, and leaves no prompt behind for a person to approve."""

import asyncio
import json
import signal
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from tests.api.mcp.test_server import ACCEPT, PROMPT, REFUND, connected, output
from tests.support.command_line import Operator, in_background
from tests.support.server import eventually

MODES = pytest.mark.parametrize("mode", ["auto", "legacy"])


@pytest.fixture
def operator(server):
    with Operator(server.tenant()) as made:
        yield made


def read(operator, card):
    return operator.agent.get(f"/waitpoints/{card['source_id']}").json()


def ending_of(operator, card):
    """Well before the request would lapse by itself."""
    eventually(lambda: read(operator, card)["status"] != "PENDING", seconds=20)
    ended = read(operator, card)
    return ended["status"], ended["claimed"]


async def cancel(calling):
    calling.cancel()
    with suppress(asyncio.CancelledError):
        await calling


def prompt(client, name):
    arguments = PROMPT | {"tool_name": name, "tool_use_id": name}
    return asyncio.create_task(client.call_tool("permission_prompt", arguments))


@MODES
def test_cancelling_a_prompt_withdraws_it_and_spares_another_callers_of_the_same_id(operator, mode):
    async def talk():
        async with (
            connected(operator.tenant, mode=mode) as leaver,
            connected(operator.tenant, mode=mode) as stayer,
        ):
            leaving, staying = prompt(leaver, "Bash"), prompt(stayer, "Write")
            cards = await asyncio.to_thread(operator.items, "waitpoint", 2)
            left, stayed = sorted(cards, key=lambda card: card["title"])
            await cancel(leaving)
            assert await asyncio.to_thread(ending_of, operator, left) == ("WITHDRAWN", False)
            await asyncio.to_thread(operator.approve, stayed)
            return json.loads((await staying).content[0].text)

    assert asyncio.run(talk())["behavior"] == "allow"


@MODES
def test_disconnecting_withdraws_a_prompt(operator, mode):
    async def talk():
        async with connected(operator.tenant, mode=mode) as client:
            calling = prompt(client, "Bash")
            card = await asyncio.to_thread(operator.card)
        await asyncio.gather(calling, return_exceptions=True)
        return card

    card = asyncio.run(talk())

    assert ending_of(operator, card) == ("WITHDRAWN", False)
    assert "withdrawn" in operator.refused("waitpoint", "approve", card["source_id"], "--yes")


CALL = {
    "jsonrpc": "2.0",
    "id": 7,
    "method": "tools/call",
    "params": {"name": "permission_prompt", "arguments": PROMPT},
}
CANCEL = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 7}}


def post(operator, message, session="one", url=""):
    headers = ACCEPT | ({"Mcp-Session-Id": session} if session else {})
    return operator.agent.post(f"{url}/mcp", json=message, headers=headers)


@pytest.mark.parametrize("session", ["one", None])
def test_a_cancellation_is_heard_from_another_process_but_not_from_another_key(
    operator, server, session
):
    calling = in_background(post, operator, CALL, session)
    card = operator.card(calling)
    with operator.tenant.http(operator.tenant.approving_key) as other:
        headers = ACCEPT | ({"Mcp-Session-Id": session} if session else {})
        assert other.post("/mcp", json=CANCEL, headers=headers).status_code == 202

    with server.twin() as twin:
        twin.start("--no-worker")
        assert read(operator, card)["status"] == "PENDING"
        assert post(operator, CANCEL, session, twin.url).status_code == 202
        assert ending_of(operator, card) == ("WITHDRAWN", False)
    assert "cancelled" in calling.result().text


def test_a_cancellation_that_overtakes_its_call_still_counts(operator):
    post(operator, CANCEL)
    assert "cancelled" in post(operator, CALL).text
    assert operator.json("inbox", "list", "--state", "active") == []


@MODES
def test_a_cancelled_wait_leaves_the_approval_for_the_next_caller(operator, mode):
    asked = json.loads(output(operator, "request_approval", REFUND))

    async def talk():
        async with connected(operator.tenant, mode=mode) as client:
            waiting = client.call_tool("get_approval", {"id": asked["id"], "wait": 60})
            waiting = asyncio.create_task(waiting)
            card = await asyncio.to_thread(operator.card)
            await cancel(waiting)
            await client.call_tool("list_users", {})
            await asyncio.to_thread(operator.approve, card)
            return await client.call_tool("get_approval", {"id": asked["id"]})

    assert json.loads(asyncio.run(talk()).content[0].text)["status"] == "APPROVED"


def abandoned_by(server, operator, how):
    """The card of a prompt whose process was stopped so."""
    with server.twin() as twin:
        tenant = replace(operator.tenant, url=twin.url)
        twin.start("--no-worker")
        with Operator(tenant) as remote:
            card = operator.card(in_background(output, remote, "permission_prompt", PROMPT))
            twin.stop(how)
    return card


def test_a_server_that_stops_withdraws_its_prompts(operator, server):
    card = abandoned_by(server, operator, signal.SIGTERM)
    assert ending_of(operator, card) == ("WITHDRAWN", False)


def test_a_killed_servers_prompt_has_under_a_minute_left(operator, server):
    left = read(operator, abandoned_by(server, operator, signal.SIGKILL))
    assert datetime.fromisoformat(left["deadline"]) < timezone.now() + timedelta(minutes=1)


@pytest.mark.soak
def test_a_prompt_lasts_while_its_caller_waits_and_lapses_once_its_server_is_killed(
    operator, server
):
    other = PROMPT | {"tool_use_id": "toolu_2"}
    with Operator(server.tenant()) as patient:
        prompting = in_background(output, patient, "permission_prompt", other)
        waiting = patient.card(prompting)
        card = abandoned_by(server, operator, signal.SIGKILL)
        operator.approve(card)

        eventually(lambda: read(operator, card)["status"] == "EXPIRED")

        assert not read(operator, card)["claimed"]
        patient.approve(waiting)
        assert json.loads(prompting.result())["behavior"] == "allow"
