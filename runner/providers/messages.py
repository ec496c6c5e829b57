"""Between a run's steps and Pydantic AI's messages."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from html import escape
from typing import Any

from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    ModelResponsePart,
    SystemPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from core.text import storable_json
from runner.conversation import RequestedCall, mark_of, prompt_in
from runner.providers.endings import failure_of, finish_reason_of
from runner.providers.terms import Reply
from workflows.models import Step, StepRole

# Providers want the user to speak first, and a run need not have an input.
OPENING = "Follow your instructions."
# Details that every reply may have, and that no later request depends on.
_ROUTINE_DETAILS = {"finish_reason", "timestamp", "service_tier", "store"}


def messages_of(steps: Sequence[Step]) -> list[ModelMessage]:
    messages: list[ModelMessage] = []
    system = prompt_in(steps)
    waiting: list[ModelRequestPart] = [SystemPromptPart(system)] if system else []

    def send_waiting() -> None:
        if not messages and all(isinstance(part, SystemPromptPart) for part in waiting):
            waiting.append(UserPromptPart(OPENING))
        if waiting:
            messages.append(ModelRequest(waiting.copy()))
            waiting.clear()

    for step in steps:
        if step.role == StepRole.USER:
            waiting.append(UserPromptPart(step.content))
        elif step.role == StepRole.TOOL:
            waiting.append(_result_part(step))
        elif step.role == StepRole.ASSISTANT and not step.is_error:
            response = _response_of(step)
            if response.parts:
                send_waiting()
                messages.append(response)
    send_waiting()
    return messages


def _result_part(step: Step) -> ModelRequestPart:
    variable = mark_of(step, "variable")
    if not variable:
        part = ToolReturnPart(step.tool_name, step.content, step.tool_call_id)
        part.outcome = "failed" if step.is_error else "success"
        return part
    status, lead = (' status="error"', "Tool call failed: ") if step.is_error else ("", "")
    content = step.content.replace("</pre_called_tool", "&lt;/pre_called_tool")
    return UserPromptPart(
        f'<pre_called_tool name="{escape(variable)}"{status}>{lead}{content}</pre_called_tool>'
    )


def _response_of(step: Step) -> ModelResponse:
    response = ModelResponse([TextPart(step.content)] if step.content.strip() else [])
    if kept := mark_of(step, "provider_parts"):
        (restored,) = ModelMessagesTypeAdapter.validate_json(kept)
        assert isinstance(restored, ModelResponse)
        response = restored
    calls = [ToolCallPart(call["name"], call["arguments"], call["id"]) for call in step.tool_calls]
    parts: list[ModelResponsePart] = []
    for part in response.parts:
        if not isinstance(part, ToolCallPart):
            parts.append(part)
        elif calls:
            parts.append(replace(calls.pop(0), id=part.id, provider_name=part.provider_name))
    response.parts = [*parts, *calls]
    return response


def reply_of(response: ModelResponse) -> Reply:
    usage = response.usage
    calls = [
        RequestedCall(part.tool_call_id, part.tool_name, _arguments_of(part))
        for part in response.tool_calls
    ]
    return Reply(
        text="".join(part.content for part in response.parts if isinstance(part, TextPart)),
        thinking=response.thinking or "",
        calls=calls,
        finish_reason=finish_reason_of(response),
        tokens={
            "input_tokens": usage.input_tokens,
            "output_tokens": usage.output_tokens,
            "cache_read_tokens": usage.cache_read_tokens,
            "cache_write_tokens": usage.cache_write_tokens,
        },
        cost=_cost_of(response),
        provider_parts=_provider_parts(response),
        failure=failure_of(response),
    )


def _arguments_of(part: ToolCallPart) -> dict[str, Any] | str:
    text = part.args if isinstance(part.args, str) else json.dumps(part.args or {})
    with suppress(ValueError, RecursionError):
        arguments = json.loads(text.strip() or "{}")
        json.dumps(arguments, allow_nan=False)
        if isinstance(arguments, dict) and storable_json(arguments) == arguments:
            return arguments
    return text


def _cost_of(response: ModelResponse) -> Decimal | None:
    if response.usage.unmeasured_requests or not (
        response.usage.total_tokens and response.model_name
    ):
        return None
    try:
        return response.cost().total_price
    except (LookupError, ValueError):  # No price is known for this model.
        return None


def _provider_parts(response: ModelResponse) -> str:
    details = response.provider_details or {}
    is_paused = response.state == "suspended"
    is_plain = all(
        isinstance(part, TextPart | ToolCallPart) and not part.provider_details
        for part in response.parts
    )
    if is_plain and not is_paused and details.keys() <= _ROUTINE_DETAILS:
        return ""
    kept = ModelResponse(
        [_place_of(part) if isinstance(part, ToolCallPart) else part for part in response.parts],
        model_name=response.model_name,
        provider_name=response.provider_name,
        canonical_system=response.canonical_system,
        provider_details=details,
        state="suspended" if is_paused else "complete",
    )
    try:
        return ModelMessagesTypeAdapter.dump_json([kept], exclude_none=True).decode()
    except ValueError:  # It holds half of a character.
        return ""


def _place_of(call: ToolCallPart) -> ToolCallPart:
    """The step holds the call itself, without its secrets."""
    return ToolCallPart("", tool_call_id="", id=call.id, provider_name=call.provider_name)
