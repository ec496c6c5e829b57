"""Clients and other servers that stall, and what each caller is told at SIGTERM."""

import asyncio
import json
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPResponse

import httpx2
import pytest

from config import admission
from config.sharing import SharedThreads
from core import limits
from feed.models import Channel
from tests.support.server import PASSWORD, Server, eventually
from tests.support.tenants import workflow

MCP = {"Accept": "application/json, text/event-stream"}


def begin(server, key, request, body=b"", unsent=0):
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    client.connect(("127.0.0.1", server.port))
    head = (
        f"{request} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        f"Authorization: Bearer {key}\r\nContent-Length: {len(body) + unsent}"
    )
    client.sendall(f"{head}\r\n\r\n".encode() + body)
    return client


def answer_to(client):
    with HTTPResponse(client) as response:
        response.begin()
        return json.load(response)


def test_sigterm_answers_each_long_poll_and_outwaits_no_stalled_client(own_server):
    tenant = own_server.start("--no-worker").tenant(workflow("FIX", type="TRIGGERED"))
    with tenant.http() as http, ExitStack() as stack:
        body = "word " * (limits.TEXT_CHARACTERS // 5)
        entry = http.post("/inbox", json={"title": "Long", "body": body}).json()["id"]
        task = http.post(f"/inbox/{entry}/tasks", json={"workflowCode": "FIX"}).json()["id"]
        own_server.call("tests.support.work.work")
        asked = http.post("/waitpoints", json={"key": "k", "title": "Refund"}).json()["id"]
        tool = {"name": "get_approval", "arguments": {"id": asked, "wait": 50}}
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool}
        approve = (f"PATCH /inbox/{entry}/tasks/{task}", b'{"status": "RUNNING"}')
        poll = stack.enter_context(
            begin(own_server, tenant.key, f"GET /waitpoints/{asked}?wait=120")
        )
        approval = stack.enter_context(begin(own_server, tenant.approving_key, *approve))
        over_mcp = stack.enter_context(http.stream("POST", "/mcp", json=call, headers=MCP))
        eventually(lambda: http.get("/inbox/tasks?status=RUNNING").json())
        stack.enter_context(begin(own_server, tenant.key, "POST /inbox", b"{", unsent=9))
        unread = stack.enter_context(begin(own_server, tenant.key, f"GET /inbox/{entry}"))
        assert unread.recv(12) == b"HTTP/1.1 200"

        own_server.stop(signal.SIGTERM)

        assert own_server.process.returncode == 0
        assert answer_to(poll)["status"] == "PENDING"
        assert answer_to(approval)["status"] == "RUNNING"
        assert b"The server stopped while this call was waiting" in over_mcp.read()
    assert "Traceback" not in own_server.log.read_text()


@pytest.mark.parametrize("pause", [60, 0.01], ids=["stalled", "trickling"])
def test_a_body_that_does_not_arrive_is_given_up(monkeypatch, pause):
    monkeypatch.setattr(admission, "_STALLED_SECONDS", 0.1)
    scope = {"method": "POST", "path": "/inbox", "query_string": b""}

    async def receive():
        await asyncio.sleep(pause)
        return {"type": "http.request", "body": b" ", "more_body": True}

    scope |= {"http_version": "1.1", "headers": []}
    answer = asyncio.run(admission.admit(scope, receive, SharedThreads("test", 1), pytest.fail))

    assert (answer.status_code, answer["Connection"]) == (408, "close")


def channel_ids():
    return list(Channel.objects.values_list("id", flat=True))


def test_hanging_tests_of_channels_hold_no_view_thread(tmp_path, service):
    released = threading.Event()
    service.respond = lambda request: released.wait(60) and (200, "")
    with (
        Server(tmp_path).start("--no-worker") as server,
        httpx2.Client(base_url=f"{server.url}/console", timeout=60, trust_env=False) as browser,
        ThreadPoolExecutor(12) as fingers,
    ):

        def submit(path, **fields):
            fields["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
            return browser.post(path, data=fields)

        browser.get("/account/login/")
        submit("/account/login/", login=server.tenant().emails["owner"], password=PASSWORD)
        kinds = {"webhook": service.url, "apprise": service.url.replace("http", "json")}
        for kind, address in [*kinds.items()] * 6:
            submit("/channels/", kind=kind, address=address, min_priority="low")
        channels = server.call(f"{__name__}.channel_ids")

        presses = [fingers.submit(submit, f"/channels/{each}/test/") for each in channels]
        service.wait_for_requests(12)

        assert browser.get("/channels/").is_success
        assert not any(press.done() for press in presses)
        released.set()
        pages = [press.result().headers["Location"] for press in presses]
        assert all("Sent a test" in browser.get(server.url + page).text for page in pages)
