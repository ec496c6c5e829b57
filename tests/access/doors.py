"""Making one call, through each of the ways in, and reading what it was told."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass

from asgiref.sync import async_to_sync
from django.test import Client
from django.utils.http import urlencode

from core.errors import SignalboxError
from core.handover import Handover
from core.redirects import RedirectAfter
from core.streams import SERVER_STOPPING
from runner.tool_calls import ToolCall
from runner.tools.registry import call_tool
from workflows.actors import actor_of
from workflows.models import Run

JSON = "application/json"
_MCP_HEADERS = {"accept": f"{JSON}, text/event-stream", "content-type": JSON, "host": "testserver"}


@dataclass
class Answer:
    """Being sent to sign in counts as 401."""

    status: int
    text: str


class Doors:
    def __init__(self):
        self.client = Client()

    def api(self, caller, method, path, body):
        return _answer(self._send(caller, method, path, json.dumps(body), JSON))

    def console(self, caller, method, path, body):
        # To a page's script, a refusal is a status rather than a redirect with a message.
        headers = {} if method in ("GET", "HEAD") else {"HX-Request": "true"}
        form = "application/x-www-form-urlencoded"
        return _answer(self._send(caller, method, path, urlencode(body), form, headers))

    def tools(self, caller, _, name, arguments):
        return self.api(caller, "POST", f"/tools/{name}", arguments)

    def mcp(self, caller, kind, name, arguments):
        called = {"method": "tools/call", "params": {"name": name, "arguments": arguments}}
        message = {"jsonrpc": "2.0", "id": 1} | (called if kind == "TOOL" else {"method": name})
        response = self._send(caller, "POST", "/mcp", json.dumps(message), JSON)
        if not isinstance(response, Handover):
            return _answer(response)
        text = _handed_over(response)
        result = json.loads(text.partition("data: ")[2] or text)["result"]
        return Answer(_status_in(text) if result.get("isError") else 200, text)

    def run(self, caller, _, name, arguments):
        run = Run.objects.get(id=caller.run.id)
        try:
            return Answer(200, str(call_tool(name, arguments, ToolCall(actor_of(run), run, "c"))))
        except SignalboxError as refusal:
            return Answer(refusal.status, str(refusal))

    def _send(self, caller, method, path, body, content_type, headers=None):
        self.client.cookies.clear()
        if caller.session:
            self.client.cookies["sessionid"] = caller.session
        shown = {"Authorization": f"Bearer {caller.secret}"} if caller.secret else {}
        body = "" if method in ("GET", "HEAD") else body
        return self.client.generic(
            method, path, body, content_type, headers=shown | (headers or {})
        )


def _answer(response):
    if isinstance(response, RedirectAfter):
        async_to_sync(response.errand)()
    content = streamed(response) if response.streaming else response.content
    text, status = content.decode(), response.status_code
    if content and response.get("Content-Type") == JSON:
        # Django escapes what is not ASCII and DRF doesn't, and a test should read both alike.
        text = json.dumps(json.loads(text), ensure_ascii=False)
    if response.get("Location", "").startswith("/console/account/login/?next="):
        status = 401
    elif text.startswith('data: {"type": "error"'):
        status = _status_in(text)
    return Answer(status, f"{dict(response.headers)}\n{text}")


def _status_in(refusal):
    """MCP and event streams have no status, so the reason is read from the words."""
    if "may not" in refusal or "only inside a run" in refusal:
        return 403
    return 404 if any(words in refusal for words in ("not found", " no ", "No ")) else 400


def streamed(response):
    """All of a download, and the first events of a stream."""
    if not response.is_async:
        return b"".join(response.streaming_content)

    chunks = []

    async def read():
        async for chunk in response.streaming_content:
            chunks.append(chunk)
            if response["Content-Type"] == "text/event-stream":
                asyncio.current_task().cancel(SERVER_STOPPING)  # as the server ends a stream

    async def read_until_ended():
        with suppress(asyncio.CancelledError):
            await asyncio.create_task(read())

    async_to_sync(read_until_ended)()
    return b"".join(chunks)


@async_to_sync
async def _handed_over(response):
    headers = [(name.encode(), value.encode()) for name, value in _MCP_HEADERS.items()]
    scope = {"type": "http", "method": "POST", "path": "/mcp", "query_string": b""}
    sent = []

    async def send(message):
        sent.append(message.get("body", b""))

    await response.answer(scope | {"headers": headers}, asyncio.Event().wait, send)
    return b"".join(sent).decode()
