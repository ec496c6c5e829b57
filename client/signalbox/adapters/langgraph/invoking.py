"""Invoking a graph again and again, with people's decisions, until it has no more to ask."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Unpack

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.errors import is_invalid_resume
from langgraph.types import Command, GraphOutput, StateSnapshot

from signalbox.adapters.langgraph.answering import Answering
from signalbox.adapters.langgraph.breakpoints import has_breakpoints, stops_in
from signalbox.adapters.langgraph.outcomes import Outcomes
from signalbox.adapters.langgraph.tool_nodes import separate_calls
from signalbox.adapters.langgraph.tools import Contents, Graph
from signalbox.adapters.tracing import one_trace
from signalbox.approvals import Routing
from signalbox.client import Client
from signalbox.errors import SignalboxError
from signalbox.exchange import Document, Exchange


class Approvals:
    """Runs a graph to its end. As with any interrupt, it needs a checkpointer and a thread id."""

    def __init__(self, signalbox: Client | None = None, **routing: Unpack[Routing]) -> None:
        self._transport = (signalbox or Client()).transport
        self._routing = routing

    def invoke(self, graph: Graph, input: Any, config: RunnableConfig, **options: Any) -> Any:
        """Takes the options of `graph.invoke`. With None as input, a paused thread carries on."""
        with self._invocation(graph, input, config, options) as run:
            while True:
                while run.needs_state:
                    self._transport.run(run.pass_stops(graph.get_state(run.config, subgraphs=True)))
                if run.has_ended:
                    return run.output.value
                input = self._transport.run(run.next_input())
                try:
                    run.note(graph.invoke(input, run.config, version="v2", **options))
                except ValueError as error:
                    self._transport.run(run.take_back_answers(error))

    async def ainvoke(
        self, graph: Graph, input: Any, config: RunnableConfig, **options: Any
    ) -> Any:
        with self._invocation(graph, input, config, options) as run:
            while True:
                while run.needs_state:
                    state = await graph.aget_state(run.config, subgraphs=True)
                    await self._transport.arun(run.pass_stops(state))
                if run.has_ended:
                    return run.output.value
                input = await self._transport.arun(run.next_input())
                try:
                    run.note(await graph.ainvoke(input, run.config, version="v2", **options))
                except ValueError as error:
                    await self._transport.arun(run.take_back_answers(error))

    @contextmanager
    def _invocation(
        self, graph: Graph, input: Any, config: RunnableConfig, options: Document
    ) -> Iterator["_Invocation"]:
        contents = Contents(graph)
        keeps_state = isinstance(graph.checkpointer, BaseCheckpointSaver)
        if not keeps_state and has_breakpoints(contents, options):
            raise SignalboxError("A graph with a breakpoint needs a checkpointer to get past it.")
        outcomes = Outcomes(self._transport, contents)
        with one_trace(contents.name), outcomes.watching(), separate_calls(contents):
            answering = Answering(contents, self._routing, outcomes)
            yield _Invocation(answering, input, config, options, keeps_state=keeps_state)


class _Invocation:
    """How far one call of `invoke` has got."""

    def __init__(
        self,
        answering: Answering,
        input: Any,
        config: RunnableConfig,
        options: Document,
        *,
        keeps_state: bool,
    ) -> None:
        self.config = config
        self.output: GraphOutput[Any] | Any = None
        # Resuming a thread passes the breakpoint at which it stands, so that is asked about first.
        self.needs_state = keeps_state and (input is None or isinstance(input, Command))
        self._answering = answering
        self._input = input
        self._options = options
        self._keeps_state = keeps_state
        self._passed: set[str] = set()

    @property
    def has_ended(self) -> bool:
        return self.output is not None and not (self.output.interrupts or self._passed)

    def pass_stops(self, state: StateSnapshot) -> Exchange[None]:
        """Afterwards the state is read again, in case it changed while people decided."""
        # A thread that is found with work ahead, and has no breakpoints, was only cut short.
        may_have_stopped = self.output is not None or has_breakpoints(
            self._answering.contents, self._options
        )
        found = stops_in(state) if may_have_stopped else ()
        stops = {each.config["configurable"]["checkpoint_id"]: each for each in found}
        new = {id: each for id, each in stops.items() if id not in self._passed}
        yield from self._answering.pass_stops(new)
        self._passed |= new.keys()
        self.needs_state = bool(new)

    def next_input(self) -> Exchange[Any]:
        if self.output is None:
            return self._input
        if not self.output.interrupts:
            return None
        return Command(resume=(yield from self._answering.answer(self.output.interrupts)))

    def note(self, output: GraphOutput[Any]) -> None:
        self.output, self.needs_state, self._passed = output, self._keeps_state, set()
        # A config that names a checkpoint would go back to it on every resume.
        settings = self.config.get("configurable", {}).items()
        latest = {name: value for name, value in settings if name != "checkpoint_id"}
        self.config = {**self.config, "configurable": latest}

    def take_back_answers(self, error: ValueError) -> Exchange[None]:
        """The graph keeps no answer that its schema refuses, so it will ask again."""
        if self.output is None or not is_invalid_resume(error):
            raise error
        yield from self._answering.note_refused(error)
        self.output = self._input = None
