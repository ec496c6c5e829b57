"""Servers that copy a provider's protocol, but only as far as most clients need.

The libraries insist on the whole protocol, so what such a server leaves out is filled in here.
"""

import json
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

import httpx2

from core.addresses import Unreachable

_END_OF_STREAM = re.compile(r"data: ?\[DONE\]\s*")


class LookalikeClient(httpx2.AsyncClient):
    """Serves one question."""

    # A whole reply, once it has come. Asking again replays it, and nothing is sent or paid for.
    whole_reply: dict[str, Any] | None = None
    # Whether a stream said that it was over, which some do without giving a reason.
    stream_has_ended = False

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        if self.whole_reply is None:
            response = await super().send(request, **options)
            if not response.is_success:
                return response
            if "event-stream" not in response.headers.get("content-type", ""):
                model = json.loads(request.content)["model"]
                self.whole_reply = _reply_in(await response.aread(), model=model)
            if self.whole_reply is None:
                headers = {"content-type": response.headers.get("content-type", "text/plain")}
                events = _Events(response, self)
                return httpx2.Response(200, headers=headers, stream=events, request=request)
        body, headers = json.dumps(self.whole_reply), {"content-type": "application/json"}
        return httpx2.Response(200, headers=headers, content=body, request=request)


@dataclass
class _Events(httpx2.AsyncByteStream):
    response: httpx2.Response
    client: LookalikeClient

    async def __aiter__(self) -> AsyncIterator[bytes]:
        # Split as bytes: as text, a line would also end at U+2028 inside a reply.
        rest = b""
        async for chunk in self.response.aiter_bytes():
            *lines, rest = (rest + chunk).split(b"\n")
            yield b"".join(self._read(line) + b"\n" for line in lines)
        yield self._read(rest)

    async def aclose(self) -> None:
        await self.response.aclose()

    def _read(self, line: bytes) -> bytes:
        if _END_OF_STREAM.fullmatch(line.decode(errors="replace")):
            self.client.stream_has_ended = True
        event = _object_in(line.removeprefix(b"data:")) if b'"message_' in line else None
        match event:
            case {"type": "message_start", "message": dict(message)}:
                _complete_message(message, model="")
            case {"type": "message_delta"}:
                _fill(event, "usage", {})
            case _:
                return line
        return b"data: " + json.dumps(event).encode()


def _object_in(body: bytes) -> dict[str, Any] | None:
    try:
        parsed = json.loads(body)
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict) else None


def _reply_in(body: bytes, *, model: str) -> dict[str, Any] | None:
    """None if the body is not JSON, for it may be a stream under the wrong label."""
    if (reply := _object_in(body)) is None:
        return None
    if isinstance(reply.get("choices"), list):
        _complete_completion(reply, model=model)
    elif isinstance(reply.get("content"), list):
        _complete_message(reply, model=model)
    else:
        raise Unreachable(f"The model's server answered without a reply: {json.dumps(reply)}")
    return reply


def _complete_completion(reply: dict[str, Any], *, model: str) -> None:
    reply["object"] = "chat.completion"
    _fill(reply, "id", "")
    _fill(reply, "model", model)
    for counter in ("prompt_tokens", "completion_tokens", "total_tokens"):
        _fill(reply.get("usage"), counter, 0)
    for choice in _objects(reply["choices"]):
        _fill(choice, "index", 0)
        for message in _objects([choice.get("message")]):
            _fill(message, "role", "assistant")
            for call in _objects(message.get("tool_calls")):
                _complete_call(call)


def _complete_call(call: dict[str, Any]) -> None:
    _fill(call, "id", "")  # The runner numbers a call that has no id.
    _fill(call, "type", "function")
    for function in _objects([call.get("function")]):
        if not isinstance(function.get("arguments"), str):
            function["arguments"] = json.dumps(function.get("arguments") or {})


def _complete_message(reply: dict[str, Any], *, model: str) -> None:
    for name, value in {"id": "", "model": model, "role": "assistant", "usage": {}}.items():
        _fill(reply, name, value)
    for counter in ("input_tokens", "output_tokens"):
        _fill(reply["usage"], counter, 0)


def _objects(items: Any) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _fill(part: Any, name: str, value: Any) -> None:
    if isinstance(part, dict) and part.get(name) is None:
        part[name] = value
