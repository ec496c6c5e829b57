"""The shapes that an interrupt comes in: the cards for each, and the answer that it expects."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from langchain_core.utils.function_calling import convert_to_openai_function
from langgraph.pregel import Pregel
from langgraph.types import Interrupt, interrupt

from signalbox.arguments import as_json
from signalbox.decisions import Decision, Status
from signalbox.exchange import Document

Graph = Pregel[Any, Any, Any, Any]
LONGEST_TITLE = 200


@dataclass(frozen=True)
class Pause:
    """What to put in front of people for one interrupt, and how to word their decisions for it."""

    cards: list[Document]
    answer: Callable[[list[Decision]], Any]
    tool_calls: Sequence[Document] = ()
    """The call behind each card, where the graph itself will make it."""


def ask(
    title: str,
    *,
    body: str = "",
    tool: str | None = None,
    arguments: Mapping[str, Any] | None = None,
    schema: Mapping[str, Any] | None = None,
) -> Decision:
    """In a node or tool, an `interrupt` that returns the whole decision: its reason and edits."""
    card = {"title": title, "body": body, "tool": tool, "arguments": arguments, "schema": schema}
    answer = interrupt({"type": "signalbox", "card": {**card, "editable": bool(arguments)}})
    return Decision(**{**answer, "status": Status(answer["status"])})


def name_of(graph: Graph) -> str | None:
    return None if graph.name == "LangGraph" else graph.name


def read_pause(pause: Interrupt, graph: Graph) -> Pause:
    match pause.value:
        case {"action_requests": list(actions), "review_configs": list(reviews)}:
            cards = [
                _tool_card(graph, action, editable="edit" in review["allowed_decisions"])
                for action, review in zip(actions, reviews, strict=True)
            ]
            return Pause(cards, lambda made: {"decisions": [*map(_review, actions, made)]}, actions)
        case {"type": "tool_approval"} as action:
            schema = _schema_for_edits(pause.response_schema)
            card = _tool_card(graph, action, editable=schema is not None) | {"schema": schema}
            return Pause([card], lambda made: _review(action, made[0]), [action])
        case {"action_request": {"action": str(), "args": dict()}, "config": dict()} as request:
            return _inbox_pause(graph, [request])
        case [{"action_request": {"action": str(), "args": dict()}, "config": dict()}, *_]:
            return _inbox_pause(graph, pause.value)
        case {"type": "signalbox", "card": card}:
            return Pause([card], lambda made: {**asdict(made[0]), "status": made[0].status.value})
    # Graphs write `if interrupt(...):`, so a refusal must be false. Any dict or text is true.
    return Pause([_plain_card(graph, pause.value)], lambda made: made[0].approved)


def _tool_card(graph: Graph, action: Document, *, editable: bool) -> Document:
    name, arguments = action["name"], action["args"]
    # The stock description ends with the arguments, which an edit would leave out of date.
    body = (action.get("description") or "").removesuffix(f"\n\nTool: {name}\nArgs: {arguments}")
    return {
        "title": f"{name_of(graph) or 'An agent'} wants to call {name}",
        "body": body,
        "tool": name,
        "arguments": as_json(arguments),
        "schema": _schema_of_tool(graph, name) if editable else None,
        "editable": editable,
    }


def _plain_card(graph: Graph, value: Any) -> Document:
    card = {"title": f"{name_of(graph) or 'An agent'} asks for approval", "editable": False}
    if not isinstance(value, str):
        shown = as_json(value)
        return {**card, "arguments": shown if isinstance(shown, dict) else {"value": shown}}
    fits = value.strip() and value.isprintable() and len(value) <= LONGEST_TITLE
    return {**card, "title" if fits else "body": value}


def _review(action: Mapping[str, Any], decision: Decision) -> Document:
    # Never "respond" for a refusal: the model would read that as the tool's own success.
    if not decision:
        return {"type": "reject", "message": decision.message}
    if decision.edited:
        edited = {"name": action["name"], "args": decision.arguments}
        return {"type": "edit", "edited_action": edited}
    return {"type": "approve"}


def _inbox_pause(graph: Graph, requests: Sequence[Mapping[str, Any]]) -> Pause:
    """Agent Inbox's shape, which is older than the middleware's."""
    cards, actions = [], []
    for request in requests:
        asked = request["action_request"]
        actions.append({"name": asked["action"], "args": asked["args"]})
        described = actions[-1] | {"description": request.get("description")}
        cards.append(
            _tool_card(graph, described, editable=bool(request["config"].get("allow_edit")))
        )
    return Pause(cards, lambda made: [*map(_inbox_response, requests, made)], actions)


def _inbox_response(request: Mapping[str, Any], decision: Decision) -> Document:
    allowed = request["config"].get
    if not decision:
        # This shape has no "reject". A response is the way to refuse only where nothing else is.
        only_by_responding = allowed("allow_respond") and not allowed("allow_ignore")
        return {"type": "response" if only_by_responding else "ignore", "args": decision.message}
    if decision.edited or (allowed("allow_edit") and not allowed("allow_accept")):
        return {"type": "edit", "args": {**request["action_request"], "args": decision.arguments}}
    if allowed("allow_respond") and not allowed("allow_accept"):
        return {"type": "response", "args": decision.reason or decision.message}
    return {"type": "accept", "args": request["action_request"]}


def _schema_of_tool(graph: Graph, name: str) -> Document | None:
    """So that an edit which the tool would refuse is refused on the card, while it still waits."""
    for node in graph.nodes.values():
        if tool := getattr(node.bound, "tools_by_name", {}).get(name):
            return convert_to_openai_function(tool).get("parameters")
    return None


def _schema_for_edits(response_schema: Any) -> Document | None:
    """The tool's own schema, which a per-call interrupt carries only if it allows an edit."""
    definitions = (response_schema or {}).get("$defs", {})
    if "EditedAction" not in definitions:
        return None
    schema = definitions["EditedAction"]["properties"]["args"]
    return {**definitions.get(schema.get("$ref", "").split("/")[-1], schema), "$defs": definitions}
