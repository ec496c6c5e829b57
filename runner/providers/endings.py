"""Why a reply ended, and whether the run can use it."""

from pydantic_ai.messages import ModelResponse

from runner.conversation import OUT_OF_TOKENS, PAUSED, REFUSED
from runner.providers.terms import OUT_OF_CONTEXT

SHORTEN = "Shorten the prompt or the tool results, or choose a larger model."

# In the servers' own words, which the library's few reasons do not tell apart.
_FULL_WINDOW = ("model_context_window_exceeded", "model_length")
_FAULTS = ("error", "abort", "network_error", "insufficient_system_resource")
_INTERRUPTIONS = ("in_progress", "incomplete", "max_messages", "steered")


def gave_reason(response: ModelResponse) -> bool:
    """The library supplies a reason of its own when a stream simply stops."""
    return bool(_detail(response, "finish_reason") or _detail(response, "refusal"))


def broke_off(response: ModelResponse) -> bool:
    said = _detail(response, "finish_reason")
    return response.finish_reason == "error" or said in (*_FAULTS, *_INTERRUPTIONS)


def finish_reason_of(response: ModelResponse) -> str:
    if response.finish_reason == "content_filter":
        return REFUSED
    if _detail(response, "finish_reason") in _FULL_WINDOW:
        return OUT_OF_CONTEXT
    if response.finish_reason == "length":
        return OUT_OF_TOKENS
    if response.state == "suspended":
        return PAUSED
    return "tool_use" if response.tool_calls else "end_turn"


def failure_of(response: ModelResponse) -> str:
    """What to tell the operator, if asking again would end the same way."""
    reason = finish_reason_of(response)
    if reason == OUT_OF_CONTEXT:
        return f"The conversation filled the model's context window. {SHORTEN}"
    if reason != REFUSED:
        return ""
    category, explanation = _detail(response, "refusal_category"), _detail(response, "refusal")
    why = (f" ({category})" if category else "") + (f": {explanation}" if explanation else "")
    return f"The provider refused to answer{why.rstrip('.')}. Review the prompt and the input."


def _detail(response: ModelResponse, name: str) -> str:
    return str((response.provider_details or {}).get(name) or "")
