"""One card, and the answer that the graph gets for each way that it can be decided."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import Any

from signalbox.adapters.inputs import ToolInput
from signalbox.adapters.langgraph.tools import Contents
from signalbox.decisions import Decision
from signalbox.exchange import Document


class Question(ABC):
    card: Document | None
    """None if there is nothing that a person could allow."""
    can_refuse = True
    """Whether the graph has an answer that means no."""

    @abstractmethod
    def accept(self, decision: Decision) -> Any:
        """Raises `Altered` if no answer would have the approved values run."""

    @abstractmethod
    def refuse(self, decision: Decision, message: str) -> Any: ...


class Review(Question):
    """A tool call, answered with whichever of the middleware's decisions are allowed."""

    def __init__(
        self,
        contents: Contents,
        action: Mapping[str, Any],
        allowed: Collection[str],
        *,
        schema: Document | None = None,
        is_converted: bool = False,
    ) -> None:
        self.name, self.call_id = action["name"], action.get("tool_call_id")
        self._contents, self.allowed = contents, allowed
        self.can_refuse = "reject" in allowed or "respond" in allowed
        self.can_run = "approve" in allowed or "edit" in allowed
        self.sent = sent = action["args"]
        self._input = ToolInput(sent) if is_converted else contents.input_of(self.name, sent)
        self.input: Document | None = None
        """What the tool will be invoked with, once that is approved."""
        # The stock description ends with the arguments, which an edit would leave out of date.
        stock_ending = f"\n\nTool: {self.name}\nArgs: {sent}"
        body = (action.get("description") or "").removesuffix(stock_ending)
        asker, self.card = contents.name or "An agent", None
        if self.can_run:
            declared = contents.schema_of(self.name) or schema
            editable = "edit" in allowed
            self.card = {
                "title": f"{asker} wants to call {self.name}",
                "body": body,
                "tool": self.name,
                "arguments": self._input.shown,
                "schema": self._input.schema(declared) if editable and declared else None,
                "editable": editable,
            }
        elif "respond" in allowed:
            self.card = {
                "type": "QUESTION",
                "title": f"{asker} asks you to answer for {self.name}",
                "body": paragraphs(body, quoted(self._input.shown)),
            }

    def accept(self, decision: Decision) -> Document:
        if not self.can_run:
            return {"type": "respond", "message": decision.reason or decision.message}
        if "edit" in self.allowed:
            self.input = self._input.input_for(decision.arguments)
        else:
            self._input.require_match(self._input.sent, decision.arguments)
            self.input = self._input.sent
        if self.input is self._input.sent and "approve" in self.allowed:
            return {"type": "approve"}
        if self.call_id:
            self.input = self._contents.with_field_names(self.name, self.input)
            self._input.require_match(self.input, decision.arguments)
        return {"type": "edit", "edited_action": {"name": self.name, "args": self.input}}

    def refuse(self, decision: Decision, message: str) -> Document:
        # A response counts as the tool's own success, so it is the last resort.
        return {"type": "reject" if "reject" in self.allowed else "respond", "message": message}


class YesOrNo(Question):
    """Graphs write `if interrupt(...):`, so a refusal must be false. Any dict or text is true."""

    def __init__(self, card: Document, *, can_refuse: bool = True) -> None:
        self.card, self.can_refuse = card | {"editable": False}, can_refuse

    def accept(self, decision: Decision) -> bool:
        return True

    def refuse(self, decision: Decision, message: str) -> bool:
        return False


def quoted(value: Any) -> str:
    return f"```json\n{json.dumps(value, indent=2, ensure_ascii=False)}\n```"


def paragraphs(*texts: str | None) -> str:
    return "\n\n".join(filter(None, texts))
