"""One message of a conversation, whichever convention carried it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from traces.spans.values import as_text

ROLES = {
    "system": "system",
    "developer": "system",
    "assistant": "assistant",
    "ai": "assistant",
    "model": "assistant",
    "tool": "tool",
    "function": "tool",
}


class Call(NamedTuple):
    id: str
    name: str
    arguments: str


@dataclass
class Message:
    role: str
    content: str = ""
    thinking: str = ""
    calls: list[Call] = field(default_factory=list)
    answers: Call | None = None  # for a tool's result: as much of its call as is known
    finish_reason: str = ""

    @property
    def identity(self) -> tuple[str, ...]:
        """What stays the same when a later model call repeats this message as history.

        Frameworks drop thinking, reformat results and apply edits to arguments, so ids come first.
        """
        if self.answers and self.answers.id:
            return "result", self.answers.id
        if self.calls:
            return "calls", *(call.id or call.name for call in self.calls)
        return self.role, self.content.strip()


def role_named(name: Any, default: str = "user") -> str:
    return ROLES.get(as_text(name).lower(), "user") if name else default


def call_of(call_id: Any, name: Any, arguments: Any = None) -> Call:
    return Call(as_text(call_id), as_text(name), as_text(arguments))
