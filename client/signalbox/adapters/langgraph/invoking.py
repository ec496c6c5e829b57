"""Invoking a graph again and again, with people's decisions, until it has no more to ask."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Unpack

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command, Interrupt

from signalbox.adapters.langgraph.interrupts import Graph, name_of, read_pause
from signalbox.adapters.langgraph.outcomes import Outcomes
from signalbox.adapters.tracing import one_trace, run_id_for
from signalbox.approvals import Routing, request_approvals
from signalbox.client import Client
from signalbox.decisions import Decision, Denied, Status
from signalbox.exchange import Exchange

# LangGraph's recursion limit starts afresh on each resume, so it would never end such a loop.
MOST_UNATTENDED_REFUSALS = 25


class Approvals:
    """Runs a graph to its end. As with any interrupt, it needs a checkpointer and a thread id."""

    def __init__(self, signalbox: Client | None = None, **routing: Unpack[Routing]) -> None:
        self._transport = (signalbox or Client()).transport
        self._routing = routing

    def invoke(self, graph: Graph, input: Any, config: RunnableConfig, **options: Any) -> Any:
        """Takes the options of `graph.invoke`. With None as input, a paused thread carries on."""
        with self._invocation(graph) as invocation:
            while True:
                output = graph.invoke(input, config, version="v2", **options)
                if not output.interrupts:
                    return output.value
                input = self._transport.run(invocation.answer(output.interrupts))
                config = _latest(config)

    async def ainvoke(
        self, graph: Graph, input: Any, config: RunnableConfig, **options: Any
    ) -> Any:
        with self._invocation(graph) as invocation:
            while True:
                output = await graph.ainvoke(input, config, version="v2", **options)
                if not output.interrupts:
                    return output.value
                input = await self._transport.arun(invocation.answer(output.interrupts))
                config = _latest(config)

    @contextmanager
    def _invocation(self, graph: Graph) -> Iterator["_Invocation"]:
        with one_trace(name_of(graph)), Outcomes(self._transport).watching() as outcomes:
            yield _Invocation(graph, self._routing, outcomes)


class _Invocation:
    def __init__(self, graph: Graph, routing: Routing, outcomes: Outcomes) -> None:
        self._graph = graph
        self._shared = {"run_id": run_id_for(uuid.uuid4().hex), **routing}
        self._outcomes = outcomes
        self._unattended_refusals = 0

    def answer(self, interrupts: Sequence[Interrupt]) -> Exchange[Command[Any]]:
        pauses = {each.id: read_pause(each, self._graph) for each in interrupts}
        # An interrupt keeps its id when its node is replayed, so a restart finds the same card.
        requests: list[Any] = [
            {**self._shared, **card, "key": f"langgraph:{interrupt_id}:{position}"}
            for interrupt_id, pause in pauses.items()
            for position, card in enumerate(pause.cards)
        ]
        decisions = yield from request_approvals(requests)
        self._stop_if_going_round(decisions)
        remaining, resume = iter(decisions), {}
        for interrupt_id, pause in pauses.items():
            its_own = [next(remaining) for _ in pause.cards]
            for action, decision in zip(pause.tool_calls, its_own, strict=False):
                self._outcomes.expect(action, decision)
            resume[interrupt_id] = pause.answer(its_own)
        return Command(resume=resume)

    def _stop_if_going_round(self, decisions: Sequence[Decision]) -> None:
        unattended = [d for d in decisions if d.repeated or d.status == Status.UNAVAILABLE]
        if not unattended or len(unattended) < len(decisions):
            self._unattended_refusals = 0
            return
        self._unattended_refusals += 1
        if self._unattended_refusals > MOST_UNATTENDED_REFUSALS:
            raise Denied(unattended[0])


def _latest(config: RunnableConfig) -> RunnableConfig:
    """A config that names a checkpoint would go back to it on every resume."""
    settings = config.get("configurable", {})
    return {**config, "configurable": {k: v for k, v in settings.items() if k != "checkpoint_id"}}
