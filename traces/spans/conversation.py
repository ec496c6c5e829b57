"""A trace read as one conversation, in which each message appears once."""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass

from traces.spans import genai, openinference
from traces.spans.facts import Content, Facts, Kind, facts_of
from traces.spans.messages import Call, Message, call_of
from traces.spans.outline import Outline
from traces.spans.records import Span
from traces.spans.values import as_text, first


@dataclass
class Line:
    message: Message
    at: int
    source: Facts | None = None  # the model call or tool call that produced it


def question_in(span: Span) -> str:
    asked = [message.content for message in _inputs(span) if message.role == "user"]
    return asked[-1] if asked else as_text(span.attributes.get("input.value"))


def answer_in(span: Span) -> str:
    replies = [message.content for message in _outputs(span) if message.role == "assistant"]
    return (
        replies[-1] if replies else as_text(first(span.attributes, "final_result", "output.value"))
    )


def conversation_of(spans: Mapping[str, Span]) -> list[Line]:
    outline = Outline(map(facts_of, spans.values()))
    reader = _Reader()
    asked, answered = outline.input_span_id, outline.output_span_id
    for facts, entering in outline.visits:
        span = spans[facts.span_id]
        if facts.kind == Kind.MODEL:
            if entering and _speaks_for_the_call(facts, outline):
                reader.model_call(span, facts)
        elif facts.kind == Kind.TOOL:
            if not entering:
                reader.tool_call(span, facts)
        elif entering and facts.input == Content.MESSAGES:
            reader.history(genai.inputs(span), span.start)
        elif entering and facts.span_id == asked:
            reader.history([Message("user", question_in(span))], span.start)
        elif not entering and (facts.output == Content.MESSAGES or facts.span_id == answered):
            reader.agent_result(span, facts)
    return reader.lines


def _inputs(span: Span) -> list[Message]:
    return genai.inputs(span) or openinference.inputs(span)


def _outputs(span: Span) -> list[Message]:
    return genai.outputs(span) or openinference.outputs(span)


def _speaks_for_the_call(facts: Facts, outline: Outline) -> bool:
    """Of two spans for one call, the inner one is read if it has the messages."""
    if outline.is_wrapped(facts):
        return facts.output == Content.MESSAGES
    inside = outline.children.get(facts.span_id, ())
    return not any(span.kind == Kind.MODEL and span.output == Content.MESSAGES for span in inside)


class _Reader:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self._has_replied = False
        self._shown: dict[tuple[str, ...], list[Message]] = defaultdict(list)
        self._calls: dict[str, Call] = {}
        self._unanswered: dict[str, deque[Call]] = defaultdict(deque)

    def history(self, messages: list[Message], at: int) -> None:
        """Add what is new. Repeats are counted, so someone who says "yes" twice is shown twice."""
        repeats: Counter[tuple[str, ...]] = Counter()
        first_new = len(self.lines)
        for message in messages:
            identity = message.identity
            earlier = self._shown[identity]
            if repeats[identity] < len(earlier):
                # A tool's span may lack the result that the model was then given.
                shown = earlier[repeats[identity]]
                shown.content = shown.content or message.content
                self._pair_with_call(shown)
                if len(self.lines) > first_new and not self._has_replied:
                    self._move_before(shown, first_new)
                    first_new = len(self.lines)
            else:
                self._add(Line(message, at))
            repeats[identity] += 1

    def model_call(self, span: Span, facts: Facts) -> None:
        sent = _inputs(span)
        if not sent and facts.input:
            sent = [Message("user", question_in(span))]
        self.history(sent, span.start)
        self._has_replied = True
        replies = _outputs(span) or [Message("assistant", facts.error or answer_in(span))]
        for position, reply in enumerate(replies):
            self._add(Line(reply, span.end, None if position else facts))

    def tool_call(self, span: Span, facts: Facts) -> None:
        attributes = span.attributes
        name = as_text(first(attributes, "gen_ai.tool.name", "tool.name") or span.name)
        if facts.paused:
            self._add(Line(Message("note", f"Paused before {name}."), span.end))
            return
        output, wrapped_id = openinference.tool_output(span)
        result = as_text(first(attributes, "gen_ai.tool.call.result", "tool_response")) or output
        call_id = first(attributes, "gen_ai.tool.call.id", "tool.id") or wrapped_id
        if not call_id and self._unanswered[name]:
            call_id = self._unanswered[name][0].id
        arguments = first(attributes, "gen_ai.tool.call.arguments", "tool_arguments", "input.value")
        message = Message("tool", result or facts.error, answers=call_of(call_id, name, arguments))
        self._add(Line(message, span.end, facts))

    def agent_result(self, span: Span, facts: Facts) -> None:
        if facts.paused:
            return
        replies = genai.outputs(span) or [Message("assistant", answer_in(span))]
        self.history([reply for reply in replies if reply.content or reply.calls], span.end)

    def _move_before(self, shown: Message, first_new: int) -> None:
        """Put the lines just added ahead of a message that the history says they came before.

        A resumed agent runs its approved tool before any span has told the conversation so far,
        and an agent's span has the question but not the instructions.
        """
        position = next(at for at, line in enumerate(self.lines) if line.message is shown)
        moved, self.lines[first_new:] = self.lines[first_new:], []
        self.lines[position:position] = moved

    def _add(self, line: Line) -> None:
        message = line.message
        for call in message.calls:
            self._calls[call.id] = call
            self._unanswered[call.name].append(call)
        self._pair_with_call(message)
        self._shown[message.identity].append(message)
        self.lines.append(line)

    def _pair_with_call(self, result: Message) -> None:
        if (said := result.answers) and said.id and (asked := self._calls.pop(said.id, None)):
            self._unanswered[asked.name].remove(asked)
            name, arguments = said.name or asked.name, said.arguments or asked.arguments
            result.answers = Call(said.id, name, arguments)
