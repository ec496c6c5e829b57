"""Messages in the OpenTelemetry GenAI conventions: attributes, and the older events."""

from typing import Any

from traces.spans.messages import Message, call_of, role_named
from traces.spans.records import Event, Span
from traces.spans.values import as_mapping, as_mappings, as_text, decoded, first, numbered

INPUT = "gen_ai.input.messages"
OUTPUT = "gen_ai.output.messages"
# Long deprecated, and still what several instrumentations send.
FLATTENED_INPUT = "gen_ai.prompt"
FLATTENED_OUTPUT = "gen_ai.completion"
DETAILS_EVENT = "gen_ai.client.inference.operation.details"
CHOICE_EVENT = "gen_ai.choice"
INPUT_EVENTS = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
MESSAGE_EVENTS = {DETAILS_EVENT, CHOICE_EVENT, *INPUT_EVENTS}


def inputs(span: Span) -> list[Message]:
    history = _messages(_content(span, INPUT), "user") or [
        _event_message(event, INPUT_EVENTS[event.name])
        for event in span.events
        if event.name in INPUT_EVENTS
    ]
    history = history or _flattened(span, FLATTENED_INPUT, "user")
    instructions = _content(span, "gen_ai.system_instructions")
    if not instructions:
        return history
    return [*_split("system", as_mappings(instructions) or instructions), *history]


def outputs(span: Span) -> list[Message]:
    replies = _messages(_content(span, OUTPUT), "assistant") or [
        _event_message(event, "assistant") for event in span.events if event.name == CHOICE_EVENT
    ]
    return replies or _flattened(span, FLATTENED_OUTPUT, "assistant")


def _content(span: Span, key: str) -> Any:
    places = [span.attributes, *(e.attributes for e in span.events if e.name == DETAILS_EVENT)]
    return next((place[key] for place in places if place.get(key)), None)


def _messages(value: Any, default_role: str) -> list[Message]:
    sent = decoded(value)
    if not isinstance(sent, list):
        # An exporter's length limit cuts JSON short. What is left is still worth reading.
        return [Message(default_role, as_text(sent))] if sent else []
    messages = []
    for item in sent:
        fields = item if isinstance(item, dict) else {"content": item}
        role = role_named(fields.get("role"), default_role)
        for message in _split(role, first(fields, "parts", "content")):
            message.finish_reason = as_text(fields.get("finish_reason"))
            messages.append(message)
    return messages


def _split(role: str, parts: Any) -> list[Message]:
    """Tool results ride inside other messages. Each becomes a message of its own."""
    if not isinstance(parts, list):
        return [Message(role, as_text(parts))]
    results, texts, thoughts, calls = [], [], [], []
    for item in parts:
        part = item if isinstance(item, dict) else {"content": item}
        match as_text(part.get("type", "text")):
            case "text":
                texts.append(as_text(first(part, "content", "text")))
            case "reasoning" | "thinking":
                thoughts.append(as_text(part.get("content")))
            case "tool_call" | "server_tool_call":
                arguments = first(part, "arguments", "server_tool_call")
                calls.append(call_of(part.get("id"), part.get("name"), arguments))
            case "tool_call_response" | "server_tool_call_response":
                result = as_text(first(part, "response", "result", "server_tool_call_response"))
                call = call_of(part.get("id"), part.get("name"))
                results.append(Message("tool", result, answers=call))
            case other:
                texts.append(f"[{as_text(first(part, 'modality', 'mime_type') or other)}]")
    if results and not (texts or thoughts or calls):
        return results
    message = Message(role, "\n\n".join(texts), "\n\n".join(thoughts), calls)
    return [message, *results] if role == "assistant" else [*results, message]


def _event_message(event: Event, role: str) -> Message:
    body = as_mapping(event.body or event.attributes.get("gen_ai.event.content"))
    outer = body or event.attributes
    fields = as_mapping(outer.get("message")) or outer
    calls = []
    for call in as_mappings(fields.get("tool_calls")):
        function = as_mapping(call.get("function"))
        calls.append(call_of(call.get("id"), function.get("name"), function.get("arguments")))
    return Message(
        role,
        as_text(first(fields, "content", "message")),
        calls=calls,
        answers=call_of(fields.get("id"), fields.get("name")) if role == "tool" else None,
        finish_reason=as_text(outer.get("finish_reason")),
    )


def _flattened(span: Span, prefix: str, default_role: str) -> list[Message]:
    messages = []
    for fields in numbered(span.attributes, prefix):
        role = role_named(fields.get("role"), default_role)
        calls = [
            call_of(call.get("id"), call.get("name"), call.get("arguments"))
            for call in numbered(fields, "tool_calls")
        ]
        answers = call_of(fields.get("tool_call_id"), None) if role == "tool" else None
        messages.append(Message(role, as_text(fields.get("content")), calls=calls, answers=answers))
    return messages
