"""The MCP server. It keeps no sessions, so any process can answer any request."""

import asyncio
import itertools
import json
from collections.abc import Sequence
from functools import cache
from typing import Any

from django.conf import settings
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS

from accounts.actor import Actor
from accounts.permissions import Permission
from api.mcp import approvals
from api.mcp.cancellations import SESSION_HEADER, Call
from core.errors import Busy, SignalboxError
from core.handover import Message, Receive, Send
from core.limits import BODY_BYTES
from core.stopping import until_stopping
from core.text import reveal, storable
from core.threads import in_database
from core.wakeups import listening
from runner.tools.direct import call_directly, output_once_settled
from runner.tools.registry import TOOLS

_PROGRESS_SECONDS = 10
_CANCELLED = -32800
_ONLY_ADDS = {Permission.ASK, Permission.ADD_ENTRY}
_INSTRUCTIONS = (
    "Before an action that needs a person's consent, call request_approval, then get_approval "
    "until the status is no longer PENDING. Act only on APPROVED, with the arguments it returns."
)


async def serve(actor: Actor, scope: Message, receive: Receive, send: Send) -> None:
    # Django has checked the Host header. Checking Origin is what the protocol adds.
    security = TransportSecuritySettings(validate_host=False, allowed_origins=[settings.PUBLIC_URL])
    requests = StreamableHTTPSessionManager(
        _SERVER, stateless=True, security_settings=security, max_request_body_size=BODY_BYTES
    )
    tasks: list[asyncio.Task[Any]] = []
    try:
        async with requests.run():
            await requests.handle_request({**scope, "actor": actor, "tasks": tasks}, receive, send)
    finally:
        # A call that was cut short tidies up here, where the SDK does not keep cancelling it.
        await asyncio.gather(*tasks, return_exceptions=True)


@cache
def _listing() -> dict[str, types.Tool]:
    offered = [*(tool for tool in TOOLS.values() if tool.direct), *approvals.TOOLS.values()]
    return {
        tool.name: types.Tool(
            name=tool.name,
            description=tool.description,
            input_schema=tool.schema(),
            annotations=_hints(set(_needs(tool.name))),
        )
        for tool in offered
    }


def _hints(needs: set[Permission]) -> types.ToolAnnotations:
    """What a tool may do shows in what it needs. A write can start a workflow, or notify people."""
    only_reads = needs == {Permission.READ}
    return types.ToolAnnotations(
        read_only_hint=only_reads,
        destructive_hint=not (only_reads or needs <= _ONLY_ADDS),
        idempotent_hint=only_reads,
        open_world_hint=not only_reads,
    )


async def _list_tools(context: ServerRequestContext, params: object) -> types.ListToolsResult:
    assert context.request is not None
    actor = context.request.scope["actor"]
    usable = [tool for name, tool in _listing().items() if all(map(actor.can, _needs(name)))]
    return types.ListToolsResult(tools=usable)


def _needs(name: str) -> Sequence[Permission]:
    return [Permission.ASK] if name in approvals.TOOLS else TOOLS[name].needs


async def _call_tool(
    context: ServerRequestContext, params: types.CallToolRequestParams
) -> types.CallToolResult:
    if params.name not in TOOLS and params.name not in approvals.TOOLS:
        raise MCPError(types.INVALID_PARAMS, f"Unknown tool: {reveal(params.name[:80])}")
    try:
        return _result(await _output_unless_cancelled(context, params))
    except SignalboxError as refusal:
        return _result(storable(str(refusal)), is_error=True)


async def _output_unless_cancelled(
    context: ServerRequestContext, params: types.CallToolRequestParams
) -> str:
    assert context.request is not None
    scope, session = context.request.scope, context.request.headers.get(SESSION_HEADER, "")
    call = Call(scope["actor"], session, context.request_id)
    cancelled = MCPError(_CANCELLED, "The call was cancelled.")
    with listening(call.topic) as heard:
        if await call.was_cancelled():
            raise cancelled
        output = asyncio.create_task(_output(call.actor, params.name, params.arguments or {}))
        endings: list[asyncio.Task[Any]] = [output]
        # Newer clients have no session to tell them apart, and cancel by disconnecting.
        if context.protocol_version in HANDSHAKE_PROTOCOL_VERSIONS:
            endings.append(asyncio.create_task(call.until_cancelled(heard)))
        scope["tasks"] += [*endings, asyncio.create_task(_report_progress(context))]
        try:
            async with until_stopping():
                await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
            # Even a stopping server gives a call that waits for nobody a moment to finish.
            done, _ = await asyncio.wait(endings, timeout=1, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in scope["tasks"]:
                task.cancel()
    if not done:
        raise Busy("The server stopped while this call was waiting. Ask again how things stand.")
    if output not in done:
        raise cancelled
    return output.result()


async def _output(actor: Actor, name: str, arguments: dict[str, Any]) -> str:
    if name in approvals.TOOLS:
        actor.require(*_needs(name))
        return json.dumps(await approvals.answer(actor, name, arguments))
    output = await in_database(call_directly, actor, name, arguments)
    return output if isinstance(output, str) else await output_once_settled(output)


async def _report_progress(context: ServerRequestContext) -> None:
    """Many clients restart their timeout on progress, and a person may take a while."""
    for waited in itertools.count(_PROGRESS_SECONDS, _PROGRESS_SECONDS):
        await asyncio.sleep(_PROGRESS_SECONDS)
        await context.session.report_progress(waited, message="Still waiting.")


def _result(text: str, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)


_SERVER = Server(
    "signalbox", instructions=_INSTRUCTIONS, on_list_tools=_list_tools, on_call_tool=_call_tool
)
