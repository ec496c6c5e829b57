"""The shapes that an interrupt comes in: the questions in each, and the answer that it expects."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from operator import itemgetter
from typing import Any

from langgraph.types import Interrupt, interrupt

from signalbox.adapters.langgraph.forms import Form
from signalbox.adapters.langgraph.questions import Question, Review, YesOrNo
from signalbox.adapters.langgraph.tools import Contents
from signalbox.arguments import as_json, fits_json, require_unchanged
from signalbox.decisions import Decision, Status
from signalbox.exchange import Document

LONGEST_TITLE = 200
INBOX_FLAGS = {
    "approve": "allow_accept",
    "edit": "allow_edit",
    "reject": "allow_ignore",
    "respond": "allow_respond",
}


@dataclass(frozen=True)
class Pause:
    questions: Sequence[Question]
    combine: Callable[[list[Any]], Any] = itemgetter(0)
    """Makes the value to resume with from the questions' answers."""


def ask(
    title: str,
    *,
    body: str = "",
    tool: str | None = None,
    arguments: Mapping[str, Any] | None = None,
    schema: Mapping[str, Any] | None = None,
) -> Decision:
    """In a node or tool, an `interrupt` that returns the whole decision: its reason and edits."""
    # An edit arrives as JSON, which can't stand in for a Decimal or a date.
    originals = None if fits_json(arguments) else dict(arguments or {})
    card: Document = {"title": title, "body": body, "tool": tool, "schema": schema}
    card |= {"arguments": as_json(arguments), "editable": bool(arguments and not originals)}
    answer = interrupt({"type": "signalbox", "card": card})
    decision = Decision(**{**answer, "status": Status(answer["status"])})
    if not (decision and originals):
        return decision
    require_unchanged(originals, decision.arguments)
    return replace(decision, arguments=originals)


class _Asked(Question):
    def __init__(self, card: Document) -> None:
        self.card = card

    def accept(self, decision: Decision) -> Document:
        return {**asdict(decision), "status": decision.status.value}

    def refuse(self, decision: Decision, message: str) -> Document:
        return self.accept(decision)


def read_pause(pause: Interrupt, contents: Contents, *, in_tool: str | None) -> Pause:
    """`in_tool` names the tool that interrupted, if one did."""
    schema = pause.response_schema if isinstance(pause.response_schema, dict) else {}
    match pause.value:
        case {"action_requests": list(actions), "review_configs": list(reviews)}:
            questions = [
                Review(contents, action, review["allowed_decisions"])
                for action, review in zip(actions, reviews, strict=True)
            ]
            return Pause(questions, lambda answers: {"decisions": answers})
        case {"type": "tool_approval"} as action:
            return Pause([Review(contents, action, _allowed(schema), schema=_for_edits(schema))])
        case {"action_request": {"action": str(), "args": dict()}, "config": dict()} as request:
            return _inbox_pause(contents, [request], in_tool)
        case [{"action_request": {"action": str(), "args": dict()}, "config": dict()}, *_]:
            return _inbox_pause(contents, pause.value, in_tool)
        case {"type": "signalbox", "card": card}:
            return Pause([_Asked(card)])
    card = _plain_card(contents, pause.value)
    return Pause([Form(card, schema) if schema else YesOrNo(card)])


def _plain_card(contents: Contents, value: Any) -> Document:
    card = {"title": f"{contents.name or 'An agent'} asks for approval"}
    if not isinstance(value, str):
        shown = as_json(value)
        return {**card, "arguments": shown if isinstance(shown, dict) else {"value": shown}}
    fits = value.strip() and value.isprintable() and len(value) <= LONGEST_TITLE
    return {**card, "title" if fits else "body": value}


def _inbox_pause(
    contents: Contents, requests: Sequence[Mapping[str, Any]], in_tool: str | None
) -> Pause:
    """Agent Inbox's shape, which is older than the middleware's."""
    questions = []
    for request in requests:
        name, arguments = request["action_request"]["action"], request["action_request"]["args"]
        action = {"name": name, "args": arguments, "description": request.get("description")}
        allowed = [verb for verb, flag in INBOX_FLAGS.items() if request["config"].get(flag)]
        questions.append(Review(contents, action, allowed, is_converted=name == in_tool))
    return Pause(questions, lambda answers: [*map(_inbox_response, requests, answers)])


def _inbox_response(request: Mapping[str, Any], answer: Document) -> Document:
    match answer:
        case {"type": "approve"}:
            return {"type": "accept", "args": request["action_request"]}
        case {"type": "edit", "edited_action": {"args": arguments}}:
            return {"type": "edit", "args": {**request["action_request"], "args": arguments}}
    kind = "ignore" if answer["type"] == "reject" else "response"
    return {"type": kind, "args": answer["message"]}


def _allowed(schema: Document) -> list[str]:
    """A per-call interrupt says which decisions it takes only by the schema of its answer."""
    if "discriminator" in schema:
        return list(schema["discriminator"]["mapping"])
    only = schema.get("properties", {}).get("type", {}).get("const")
    return [only] if only else ["approve", "reject"]


def _for_edits(response_schema: Document) -> Document | None:
    """The tool's own schema, which a per-call interrupt carries only if it allows an edit."""
    definitions = response_schema.get("$defs", {})
    if "EditedAction" not in definitions:
        return None
    schema = definitions["EditedAction"]["properties"]["args"]
    return {**definitions.get(schema.get("$ref", "").split("/")[-1], schema), "$defs": definitions}
