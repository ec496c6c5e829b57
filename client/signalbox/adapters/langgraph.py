"""LangGraph: `Approvals().invoke(graph, input, config)` answers the graph's interrupts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Unpack

from langchain_core.runnables import RunnableConfig
from langgraph.pregel import Pregel
from langgraph.types import Command, Interrupt, interrupt

from signalbox.adapters.tracing import current_trace_id, one_trace
from signalbox.approvals import Routing, request_approvals
from signalbox.arguments import as_json
from signalbox.client import Client
from signalbox.decisions import Decision, Status
from signalbox.exchange import Document, Exchange

Graph = Pregel[Any, Any, Any, Any]
LONGEST_TITLE = 200


class Approvals:
    """Runs a graph to its end. As with any interrupt, it needs a checkpointer and a thread id."""

    def __init__(self, signalbox: Client | None = None, **routing: Unpack[Routing]) -> None:
        self._transport = (signalbox or Client()).transport
        self._routing = routing

    def invoke(self, graph: Graph, input: Any, config: RunnableConfig, **options: Any) -> Any:
        """Takes the options of `graph.invoke`. With None as input, a paused thread carries on."""
        with one_trace(_name_of(graph)):
            while True:
                output = graph.invoke(input, config, version="v2", **options)
                if not output.interrupts:
                    return output.value
                input = self._transport.run(self._answer(graph, output.interrupts))
                config = _latest(config)

    async def ainvoke(
        self, graph: Graph, input: Any, config: RunnableConfig, **options: Any
    ) -> Any:
        with one_trace(_name_of(graph)):
            while True:
                output = await graph.ainvoke(input, config, version="v2", **options)
                if not output.interrupts:
                    return output.value
                input = await self._transport.arun(self._answer(graph, output.interrupts))
                config = _latest(config)

    def _answer(self, graph: Graph, interrupts: Sequence[Interrupt]) -> Exchange[Command[Any]]:
        pauses = {each.id: _read(each, _name_of(graph) or "An agent") for each in interrupts}
        shared = {"run_id": current_trace_id(), **self._routing}
        # An interrupt keeps its id when its node is replayed, so a restart finds the same card.
        requests: list[Any] = [
            {**shared, **card, "key": f"langgraph:{interrupt_id}:{position}"}
            for interrupt_id, pause in pauses.items()
            for position, card in enumerate(pause.cards)
        ]
        decisions = iter((yield from request_approvals(requests)))
        return Command(
            resume={
                interrupt_id: pause.answer([next(decisions) for _ in pause.cards])
                for interrupt_id, pause in pauses.items()
            }
        )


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


@dataclass(frozen=True)
class _Pause:
    """What to put in front of people for one interrupt, and how to word their decisions for it."""

    cards: list[Document]
    answer: Callable[[list[Decision]], Any]


def _read(pause: Interrupt, agent: str) -> _Pause:
    match pause.value:
        case {"action_requests": list(actions), "review_configs": list(reviews)}:
            return _Pause(
                [
                    _tool_card(agent, action, editable="edit" in review["allowed_decisions"])
                    for action, review in zip(actions, reviews, strict=True)
                ],
                lambda decisions: {"decisions": [*map(_review, actions, decisions)]},
            )
        case {"type": "tool_approval"}:
            schema = _schema_for_edits(pause.response_schema)
            card = _tool_card(agent, pause.value, editable=schema is not None)
            return _Pause(
                [{**card, "schema": schema}], lambda decisions: _review(pause.value, decisions[0])
            )
        case {"type": "signalbox", "card": card}:
            return _Pause([card], lambda decisions: _checkpointed(decisions[0]))
    # Graphs write `if interrupt(...):`, so a refusal must be false. Any dict or text is true.
    return _Pause([_plain_card(agent, pause.value)], lambda decisions: decisions[0].approved)


def _tool_card(agent: str, action: Document, *, editable: bool) -> Document:
    return {
        "title": f"{agent} wants to call {action['name']}",
        "body": action.get("description", ""),
        "tool": action["name"],
        "arguments": action["args"],
        "editable": editable,
    }


def _plain_card(agent: str, value: Any) -> Document:
    card = {"title": f"{agent} asks for approval", "editable": False}
    if not isinstance(value, str):
        shown = as_json(value)
        return {**card, "arguments": shown if isinstance(shown, dict) else {"value": shown}}
    fits = value.strip() and value.isprintable() and len(value) <= LONGEST_TITLE
    return {**card, "title" if fits else "body": value}


def _review(action: Document, decision: Decision) -> Document:
    # Never "respond" for a refusal: the model would read that as the tool's own success.
    if not decision:
        return {"type": "reject", "message": decision.message}
    if decision.edited:
        edited = {"name": action["name"], "args": decision.arguments}
        return {"type": "edit", "edited_action": edited}
    return {"type": "approve"}


def _schema_for_edits(response_schema: Any) -> Document | None:
    """The tool's own schema, which a per-call interrupt carries only if it allows an edit."""
    definitions = (response_schema or {}).get("$defs", {})
    if "EditedAction" not in definitions:
        return None
    schema = definitions["EditedAction"]["properties"]["args"]
    return {**definitions.get(schema.get("$ref", "").split("/")[-1], schema), "$defs": definitions}


def _checkpointed(decision: Decision) -> Document:
    return {**asdict(decision), "status": decision.status.value}


def _latest(config: RunnableConfig) -> RunnableConfig:
    """A config that names a checkpoint would go back to it on every resume."""
    settings = config.get("configurable", {})
    return {**config, "configurable": {k: v for k, v in settings.items() if k != "checkpoint_id"}}


def _name_of(graph: Graph) -> str | None:
    return None if graph.name == "LangGraph" else graph.name
