"""Watching approved tool calls: that each runs as approved, and once, and how it went."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, Self
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import ToolMessage
from langchain_core.tracers.context import register_configure_hook
from langgraph.errors import GraphInterrupt, ParentCommand, is_invalid_resume
from langgraph.types import Interrupt

from signalbox.adapters.langgraph.questions import Review
from signalbox.adapters.langgraph.tools import Contents
from signalbox.decisions import Decision
from signalbox.errors import Altered, SignalboxError
from signalbox.outcomes import report_failure, report_outcome
from signalbox.transport import Transport

# A callback in the config would displace those that the graph inherits. A hook adds to them.
_watcher: ContextVar[BaseCallbackHandler | None] = ContextVar("signalbox_outcomes", default=None)
register_configure_hook(_watcher, inheritable=True)

REMEDY = "Make the calls through a ToolNode, or make each in a @task."


class Call(NamedTuple):
    """The same each time that its node is replayed."""

    task: str
    name: str
    input: str


class Outcomes(BaseCallbackHandler):
    raise_error = True

    def __init__(self, transport: Transport, contents: Contents) -> None:
        self._transport = transport
        self._contents = contents
        self._turn = threading.Lock()
        self._expected: list[tuple[Review, Decision]] = []
        self._running: dict[UUID, tuple[Review, Decision]] = {}
        self._calls: dict[UUID, Call] = {}
        self._raised: list[tuple[Interrupt, Call | None]] = []
        self._allowed: set[Call] = set()
        self._spent: set[Call] = set()

    @contextmanager
    def watching(self) -> Iterator[Self]:
        token = _watcher.set(self)
        try:
            yield self
        finally:
            _watcher.reset(token)

    def expect(self, review: Review, decision: Decision) -> None:
        self._expected.append((review, decision))

    def allow(self, call: Call) -> None:
        """The call asked for approval itself, and got it."""
        self._allowed.add(call)

    def caller_of(self, interrupt_id: str) -> Call | None:
        """The tool call that raised this interrupt, if one did."""
        calls = {call for each, call in self._raised if each.id == interrupt_id and call}
        if len(calls) > 1:
            raise SignalboxError(f"One answer could go to any of several tool calls. {REMEDY}")
        return next(iter(calls), None)

    def on_tool_start(
        self, serialized: dict[str, Any], input_str: str, *, run_id: UUID, **started: Any
    ) -> None:
        task = (started.get("metadata") or {}).get("langgraph_checkpoint_ns", "")
        call = Call(task, serialized.get("name", ""), input_str)
        if call in self._spent:
            raise SignalboxError(f"{call.name} would run a second time on one approval. {REMEDY}")
        self._calls[run_id] = call
        if approved := self._take_expected(call, started):
            self._running[run_id] = approved
            if call not in self._allowed:
                self._require_as_approved(call, started.get("inputs") or {}, approved[1])

    def on_tool_end(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        self._spend(run_id)
        if approved := self._running.pop(run_id, None):
            failed = isinstance(output, ToolMessage) and output.status == "error"
            detail = output.text if failed else ""
            self._transport.run(report_outcome(approved[1], ok=not failed, detail=detail))

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if isinstance(error, ParentCommand):  # It has finished, by moving to another graph.
            self.on_tool_end(None, run_id=run_id)
        elif isinstance(error, GraphInterrupt):  # It has paused, and will start again.
            self._note_raised(error, self._calls.pop(run_id, None))
            if approved := self._running.pop(run_id, None):
                self.expect(*approved)
        elif not is_invalid_resume(error):
            self._spend(run_id)
            if approved := self._running.pop(run_id, None):
                self._transport.run(report_failure(approved[1], error))

    def on_chain_error(self, error: BaseException, **_: Any) -> None:
        if isinstance(error, GraphInterrupt):
            self._note_raised(error, None)

    def _note_raised(self, error: GraphInterrupt, call: Call | None) -> None:
        """Whatever an interrupt passes through first is what raised it."""
        with self._turn:
            for each in error.args[0] if error.args else ():
                if not any(each is known for known, _ in self._raised):
                    self._raised.append((each, call))

    def _take_expected(self, call: Call, started: dict[str, Any]) -> tuple[Review, Decision] | None:
        id, input = started.get("tool_call_id"), started.get("inputs")
        with self._turn:
            named = [each for each in self._expected if each[0].name == call.name]
            # Not every interrupt gives the id of its call.
            unnumbered = [each for each in named if not (id and each[0].call_id)]
            found = (
                [each for each in named if id and each[0].call_id == id]
                or [each for each in unnumbered if each[0].input == input]
                # A middleware may have rewritten it on the way.
                or [each for each in unnumbered if each[0].sent == self._contents.sent.get(id)]
            )
            if found:
                self._expected.remove(found[0])
            return found[0] if found else None

    def _require_as_approved(self, call: Call, input: dict[str, Any], decision: Decision) -> None:
        try:
            self._contents.input_of(call.name, input).require_match(input, decision.arguments)
        except Altered as error:
            self._transport.run(report_failure(decision, error))
            raise

    def _spend(self, run_id: UUID) -> None:
        if (call := self._calls.pop(run_id, None)) in self._allowed:
            self._spent.add(call)
