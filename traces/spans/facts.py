"""The few small facts about a span that decide what its run looks like."""

import re
from dataclasses import dataclass
from enum import StrEnum

from core.limits import CODE_CHARACTERS
from traces.spans import genai, openinference
from traces.spans.records import Attributes, Span
from traces.spans.values import as_count, as_text, first

LONGEST_ERROR = 2000


class Kind(StrEnum):
    MODEL = "model"
    TOOL = "tool"
    AGENT = "agent"
    EVALUATOR = "evaluator"
    OTHER = "other"  # part of an agent's work, such as a chain or a retrieval
    PLAIN = "plain"  # nothing to do with generative AI


KINDS = {
    **dict.fromkeys(("chat", "text_completion", "generate_content", "llm"), Kind.MODEL),
    **dict.fromkeys(("execute_tool", "tool"), Kind.TOOL),
    **dict.fromkeys(("invoke_agent", "invoke_workflow", "agent"), Kind.AGENT),
    "evaluator": Kind.EVALUATOR,
}

# Input, output, cache reads, cache writes. The last two are already counted in the first.
USAGE_KEYS = (
    ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
    ("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
    (
        "gen_ai.usage.cache_read.input_tokens",
        "gen_ai.usage.cache_read_input_tokens",
        "llm.token_count.prompt_details.cache_read",
    ),
    (
        "gen_ai.usage.cache_creation.input_tokens",
        "gen_ai.usage.cache_write.input_tokens",
        "gen_ai.usage.cache_creation_input_tokens",
        "llm.token_count.prompt_details.cache_write",
    ),
)
USAGE_POSITIONS = {key: position for position, keys in enumerate(USAGE_KEYS) for key in keys}

# What names a run and its version, best first. Each may be on a span or on its resource.
NAME_KEYS = ("gen_ai.workflow.name", "gen_ai.agent.name", "agent.name", "service.name")
VERSION_KEYS = ("gen_ai.agent.version", "service.version")
IDENTITY_KEYS = frozenset(NAME_KEYS + VERSION_KEYS)

FLATTENED_INPUTS = (openinference.INPUT, f"{genai.FLATTENED_INPUT}.0.")
FLATTENED_OUTPUTS = (openinference.OUTPUT, f"{genai.FLATTENED_OUTPUT}.0.")

# Frameworks stop for a person, or jump between graphs, by raising these.
PAUSE = re.compile(r"(\w+\.)*(GraphInterrupt|NodeInterrupt|ApprovalRequired|CallDeferred)\b")
JUMP = re.compile(r"(\w+\.)*(ParentCommand|GraphBubbleUp)\b")


class Content(StrEnum):
    MESSAGES = "messages"
    VALUE = "value"  # whatever went in or came out, often a framework's whole state
    NONE = ""


@dataclass
class Facts:
    """Stored by position: add fields at the end, with a default."""

    span_id: str
    parent_id: str
    is_root: bool
    kind: str
    start: int
    end: int
    usage: list[int]
    model: str
    identity: dict[str, str]
    error: str
    paused: bool
    input: str
    output: str


def kind_of(attributes: Attributes) -> Kind:
    named = as_text(first(attributes, "gen_ai.operation.name", "openinference.span.kind")).lower()
    if named in KINDS:
        return KINDS[named]
    if "gen_ai.evaluation.name" in attributes:
        return Kind.EVALUATOR
    if named:
        return Kind.OTHER
    if "gen_ai.tool.name" in attributes:
        return Kind.TOOL
    if first(attributes, "gen_ai.request.model", "llm.model_name", genai.INPUT, genai.OUTPUT):
        return Kind.MODEL
    if first(attributes, "gen_ai.agent.name", "gen_ai.workflow.name"):
        return Kind.AGENT
    return Kind.OTHER if any(key.startswith("gen_ai.") for key in attributes) else Kind.PLAIN


def facts_of(span: Span) -> Facts:
    attributes = span.attributes
    kind = kind_of(attributes)
    usage = [0] * len(USAGE_KEYS)
    for key in attributes.keys() & USAGE_POSITIONS:
        position = USAGE_POSITIONS[key]
        usage[position] = max(usage[position], as_count(attributes[key]))
    identity = span.resource | identity_in(attributes)
    error, paused = _ending(span)
    return Facts(
        span.span_id,
        span.parent_id,
        # The service that called this one may send its spans elsewhere, so they are not awaited.
        not span.parent_id or span.parent_is_remote,
        kind,
        span.start,
        span.end,
        usage,
        _model(attributes),
        identity,
        error,
        paused,
        _content(span, kind, genai.INPUT, FLATTENED_INPUTS, "input.value"),
        Content.MESSAGES
        if kind == Kind.AGENT and "final_result" in attributes
        else _content(span, kind, genai.OUTPUT, FLATTENED_OUTPUTS, "output.value"),
    )


def identity_in(attributes: Attributes) -> dict[str, str]:
    found = {key: as_text(attributes[key]).strip() for key in attributes.keys() & IDENTITY_KEYS}
    return {key: text[:CODE_CHARACTERS] for key, text in found.items() if text}


def _model(attributes: Attributes) -> str:
    model = first(attributes, "gen_ai.response.model", "gen_ai.request.model", "llm.model_name")
    if model is None:
        return ""
    provider = first(attributes, "gen_ai.provider.name", "gen_ai.system", "llm.provider")
    return (f"{as_text(provider)}/{as_text(model)}" if provider else as_text(model))[
        :CODE_CHARACTERS
    ]


def _content(
    span: Span, kind: Kind, listed: str, flattened: tuple[str, ...], value: str
) -> Content:
    attributes = span.attributes
    if kind in (Kind.MODEL, Kind.AGENT) and (
        listed in attributes or any(event.name in genai.MESSAGE_EVENTS for event in span.events)
    ):
        return Content.MESSAGES
    # Chains carry flattened messages too, but only a guess at the first.
    if kind == Kind.MODEL and any(key.startswith(flattened) for key in attributes):
        return Content.MESSAGES
    return Content.VALUE if value in attributes and kind != Kind.PLAIN else Content.NONE


def _ending(span: Span) -> tuple[str, bool]:
    """Why the span failed, if it did, and whether it stopped to wait for a person."""
    attributes = span.attributes
    # Pydantic AI marks a deferred tool, and ends a deferred run with the requests as its result.
    if "pydantic_ai.tool.deferral.name" in attributes or as_text(
        attributes.get("final_result")
    ).startswith('{"calls":['):
        return "", True
    if not (span.failed or span.events or "error.type" in attributes):
        return "", False
    raised = next(
        (e.attributes for e in reversed(span.events) if e.name == "exception"), attributes
    )
    name = as_text(raised.get("exception.type") or attributes.get("error.type"))
    if PAUSE.match(name) or PAUSE.match(span.status_message):
        return "", True
    if not span.failed or JUMP.match(name) or JUMP.match(span.status_message):
        return "", False
    described = ": ".join(filter(None, (name, as_text(raised.get("exception.message")))))
    error = span.status_message or described or f"{span.name} failed"
    return error[:LONGEST_ERROR], False
