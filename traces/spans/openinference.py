"""Messages in the OpenInference conventions, where lists are flattened into numbered keys."""

from traces.spans.messages import Message, call_of, role_named
from traces.spans.records import Attributes, Span
from traces.spans.values import as_mapping, as_text, first, numbered

INPUT = "llm.input_messages"
OUTPUT = "llm.output_messages"


def inputs(span: Span) -> list[Message]:
    return [_message(fields, "user") for fields in numbered(span.attributes, INPUT)]


def outputs(span: Span) -> list[Message]:
    return [_message(fields, "assistant") for fields in numbered(span.attributes, OUTPUT)]


def tool_output(span: Span) -> tuple[str, str]:
    """A tool's result and, where LangChain has wrapped it in a message, the id of its call."""
    output = span.attributes.get("output.value")
    wrapper = as_mapping(output)
    message = as_mapping(first(wrapper, "data", "kwargs")) or wrapper
    if "tool_call_id" in message and "content" in message:
        return as_text(message["content"]), as_text(message["tool_call_id"])
    return as_text(output), ""


def _message(fields: Attributes, default_role: str) -> Message:
    texts, thoughts = [as_text(fields.get("message.content"))], []
    for part in numbered(fields, "message.contents"):
        kind = as_text(part.get("message_content.type", "text"))
        text = as_text(part.get("message_content.text"))
        if kind == "reasoning":
            thoughts.append(text)
        elif kind != "tool_use":
            texts.append(text if kind == "text" else f"[{kind}]")
    calls = [
        call_of(
            call.get("tool_call.id"),
            call.get("tool_call.function.name"),
            call.get("tool_call.function.arguments"),
        )
        for call in numbered(fields, "message.tool_calls")
    ]
    call_id = fields.get("message.tool_call_id")
    role = "tool" if call_id else role_named(fields.get("message.role"), default_role)
    return Message(
        role,
        "\n\n".join(dict.fromkeys(filter(None, texts))),
        "\n\n".join(thoughts),
        calls,
        answers=call_of(call_id, fields.get("message.name")) if role == "tool" else None,
    )
