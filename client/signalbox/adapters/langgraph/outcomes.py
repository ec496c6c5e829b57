"""Watching the tool calls that people approved, to say on their cards how each went."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Self
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import ToolMessage
from langchain_core.tracers.context import register_configure_hook
from langgraph.errors import GraphInterrupt, ParentCommand

from signalbox.approvals import report_failure, report_outcome
from signalbox.decisions import Decision
from signalbox.exchange import Document
from signalbox.transport import Transport

# A callback in the config would displace those that the graph inherits. A hook adds to them.
_watcher: ContextVar[BaseCallbackHandler | None] = ContextVar("signalbox_outcomes", default=None)
register_configure_hook(_watcher, inheritable=True)


class Outcomes(BaseCallbackHandler):
    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._turn = threading.Lock()
        self._expected: list[tuple[Document, Decision]] = []
        self._running: dict[UUID, tuple[Document, Decision]] = {}

    @contextmanager
    def watching(self) -> Iterator[Self]:
        token = _watcher.set(self)
        try:
            yield self
        finally:
            _watcher.reset(token)

    def expect(self, call: Document, decision: Decision) -> None:
        if decision:
            self._expected.append((call, decision))

    def on_tool_start(
        self, serialized: dict[str, Any], input_str: str, *, run_id: UUID, **started: Any
    ) -> None:
        with self._turn:
            for position, (call, decision) in enumerate(self._expected):
                # Only a per-call interrupt gives the id of its call.
                if call["name"] == serialized.get("name") and (
                    call["tool_call_id"] == started.get("tool_call_id")
                    if "tool_call_id" in call
                    else decision.arguments == started.get("inputs")
                ):
                    self._running[run_id] = self._expected.pop(position)
                    return

    def on_tool_end(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        if approved := self._running.pop(run_id, None):
            failed = isinstance(output, ToolMessage) and output.status == "error"
            detail = output.text if failed else ""
            self._transport.run(report_outcome(approved[1], ok=not failed, detail=detail))

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if isinstance(error, ParentCommand):  # It has finished, by moving to another graph.
            self.on_tool_end(None, run_id=run_id)
        elif approved := self._running.pop(run_id, None):
            if isinstance(error, GraphInterrupt):  # It has paused, and will start again.
                self.expect(*approved)
            else:
                self._transport.run(report_failure(approved[1], error))
