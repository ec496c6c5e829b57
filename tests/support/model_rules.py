"""What the providers refuse: a request outside their SDK's types, or the model's profile."""

import hashlib
import json
import re
import threading
from datetime import date
from functools import cache
from pkgutil import resolve_name

from tests.support.sdk_types import faults

_ANTHROPIC = "pydantic_ai.providers.anthropic:AnthropicProvider"
_OPENAI = "pydantic_ai.providers.openai:OpenAIProvider"
_importing = threading.Lock()


class Rejection(Exception):
    def __init__(self, message, status=400):
        super().__init__(message)
        self.status = status


def check_messages(body):
    _check_shape(body, "anthropic.types.beta.message_create_params:MessageCreateParams")
    profile = _serving(_ANTHROPIC, body["model"])
    most = profile.get("anthropic_max_output_tokens") or body["max_tokens"]
    _require(body["max_tokens"] <= most, f"max_tokens: the most for this model is {most}")
    _check_thinking(body, profile)
    for tool in body.get("tools", ()):
        _check_name(tool["name"], r"[\w-]{1,128}")
        for name in tool.get("input_schema", {}).get("properties", ()):
            _check_name(name, r"[\w.-]{1,64}")
    blocks = [block for _, block in _blocks_in(body)]
    _require(
        all(b["text"].strip() for b in blocks if b["type"] == "text"), "text must not be empty"
    )
    _check_pairs(
        [block["id"] for block in blocks if block["type"] == "tool_use"],
        [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"],
    )
    binding = body.get("thinking", {}).get("block_binding") or {}
    if binding.get("prefix_mismatch_behavior") != "drop_block":
        for path in stale_thinking(body):
            raise Rejection(f"{path}: The block is bound to a different conversation.")


def signature_for(body):
    """Some models bind their thinking to the prompt and tools that it was done with."""
    if not _profile(_ANTHROPIC, body["model"]).get("anthropic_binds_thinking_blocks"):
        return "signed"
    prefix = [body.get("system"), [tool["name"] for tool in body.get("tools", ())]]
    return hashlib.sha256(json.dumps(prefix).encode()).hexdigest()


def stale_thinking(body):
    thoughts = [(path, block) for path, block in _blocks_in(body) if block["type"] == "thinking"]
    return [path for path, block in thoughts if block["signature"] != signature_for(body)]


def check_chat_completions(body):
    messages = body.get("messages", ())
    # Servers that copy the protocol send their thinking in this field, and take it back.
    standard = [{k: v for k, v in each.items() if k != "reasoning_content"} for each in messages]
    shape = "openai.types.chat.completion_create_params:CompletionCreateParams"
    _check_shape(body | {"messages": standard}, shape)
    profile = _serving(_OPENAI, body["model"])
    reasons = _check_effort(body.get("reasoning_effort"), profile)
    if profile.get("openai_supports_reasoning"):
        _require("max_tokens" not in body, "Use 'max_completion_tokens' with this model")
    if profile.get("openai_chat_function_tools_require_reasoning_off"):
        _require(not (reasons and body.get("tools")), "Tools with reasoning need /v1/responses")
    for tool in body.get("tools", ()):
        _check_name(tool["function"]["name"], r"[\w-]{1,64}")
    _check_pairs(
        [call["id"] for message in messages for call in message.get("tool_calls") or ()],
        [message["tool_call_id"] for message in messages if message["role"] == "tool"],
    )


def check_responses(body):
    _check_shape(body, "openai.types.responses.response_create_params:ResponseCreateParams")
    _check_effort(body.get("reasoning", {}).get("effort"), _serving(_OPENAI, body["model"]))
    for tool in body.get("tools", ()):
        _check_name(tool["name"], r"[\w-]{1,64}")
    items = body["input"] if isinstance(body["input"], list) else []
    for item, following in zip(items, [*items[1:], {}], strict=False):
        if item.get("type") == "reasoning":
            is_known = item.get("encrypted_content") or body.get("store", True)
            _require(is_known, f"Item '{item['id']}' not found: 'store' is false")
            _require("id" in following, f"Item '{item['id']}' lacks its required following item")
    _check_pairs(
        [item["call_id"] for item in items if item.get("type") == "function_call"],
        [item["call_id"] for item in items if item.get("type") == "function_call_output"],
    )


# By the last part of the request's path.
RULES = {
    "messages": check_messages,
    "completions": check_chat_completions,
    "responses": check_responses,
}


def _check_thinking(body, profile):
    thinking = body.get("thinking", {})
    between_tools = profile.get("anthropic_disables_thinking_with_between_tools")
    modes = {
        None: True,
        "adaptive": profile.get("anthropic_supports_adaptive_thinking"),
        "enabled": not profile.get("anthropic_disallows_budget_thinking"),
        "disabled": not (profile.get("thinking_always_enabled") or between_tools),
        "between_tools": between_tools,
    }
    _require(modes[thinking.get("type")], f"This model does not support thinking {thinking}")
    if "budget_tokens" in thinking:
        fits = 1024 <= thinking["budget_tokens"] < body["max_tokens"]
        _require(fits, "budget_tokens must be at least 1024, and less than max_tokens")
    if effort := body.get("output_config", {}).get("effort"):
        has_level = profile.get(f"anthropic_supports_{effort}_effort", effort != "xhigh")
        is_taken = profile.get("anthropic_supports_effort") and has_level
        _require(is_taken, f"This model does not support the effort '{effort}'")


def _check_effort(effort, profile):
    """Whether the model will reason."""
    if effort is None:
        return profile.get("thinking_enabled_by_default")
    flag = {
        "none": "openai_supports_reasoning_effort_none",
        "minimal": "openai_supports_minimal_reasoning_effort",
    }.get(effort, "supports_thinking")
    efforts = profile.get("openai_reasoning_efforts")
    is_taken = profile.get(flag) if efforts is None else effort in efforts
    _require(is_taken, f"This model does not support the effort '{effort}'")
    return effort != "none"


def _check_shape(body, name):
    found = faults(body, _load(name + ("Streaming" if body.get("stream") else "NonStreaming")))
    _require(not found, "; ".join(found))


def _check_name(name, pattern):
    _require(re.fullmatch(pattern, name, re.ASCII), f"'{name}' should match '{pattern}'")


def _check_pairs(calls, results):
    _require(sorted(calls) == sorted(results), f"The calls {calls} have the results {results}")


def _blocks_in(body):
    for turn, message in enumerate(body["messages"]):
        if isinstance(message["content"], list):
            for place, block in enumerate(message["content"]):
                yield f"messages.{turn}.content.{place}", block


def _serving(provider, model):
    profile = _profile(provider, model)
    notice = profile.get("deprecation")
    if notice and (notice.retirement_date or date.max) <= date.today():  # noqa: DTZ011
        raise Rejection(f"The model '{model}' does not exist", status=404)
    return profile


def _require(condition, message):
    if not condition:
        raise Rejection(message)


@cache
def _profile(provider, model):
    return _load(provider).model_profile(model)


@cache
def _load(name):
    """On first use: an SDK takes seconds to import, and most tests ask no model."""
    with _importing:
        return resolve_name(name)
