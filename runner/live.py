"""Following a run as it works, from any process, by reading what its worker stores."""

import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import suppress
from typing import Any
from uuid import UUID

from core.threads import in_database
from core.wakeups import listening
from runner.conversation import mark_of
from workflows.models import Execution, Run, RunStatus, Step, StepRole

Event = dict[str, Any]

QUIET_SECONDS = 10


async def events_of(run_id: UUID, *, position: int) -> AsyncGenerator[Event | None, None]:
    """What the run does from this step on, until it stops working. None marks a quiet spell."""
    narrator = _Narrator(run_id, position)
    with listening(f"run:{run_id}", f"draft:{run_id}") as heard:
        while True:
            for event in await in_database(narrator.news):
                yield event
            if narrator.is_over:
                return
            if not await heard.next(QUIET_SECONDS):
                yield None
            heard.drain()


class _Narrator:
    def __init__(self, run_id: UUID, position: int) -> None:
        self.is_over = False
        self._run_id = run_id
        self._position = position
        self._open_calls: set[str] = set()
        # How much of the reply under way has been told. None until one is under way.
        self._told: dict[str, str] | None = None

    def news(self) -> list[Event]:
        fields = (
            "status",
            "step_count",
            "error",
            "model",
            "execution__draft",
            "execution__waiting_id",
        )
        run = Run.objects.select_related("execution").only(*fields).get(id=self._run_id)
        # A run that is reported from elsewhere has no draft, and waits for nothing here.
        execution = getattr(run, "execution", None) or Execution()
        # No further than the run's own count, so that its draft follows the last step read.
        steps = run.steps.filter(position__gte=self._position, position__lt=run.step_count)
        events = [
            event for step in steps.order_by("position") for event in self._of_step(run, step)
        ]
        self._position = run.step_count
        if execution.draft:
            events += self._of_reply(run, execution.draft)
        self.is_over = not run.is_at_work
        if run.status == RunStatus.FAILED:
            events.append({"type": "error", "message": run.error})
        elif self.is_over and execution.waiting_id:
            events.append(
                {"type": "status", "phase": "waiting", "waitpointId": str(execution.waiting_id)}
            )
        return events

    def _of_step(self, run: Run, step: Step) -> Iterator[Event]:
        if step.role == StepRole.ASSISTANT:
            yield from self._of_reply(run, {"thinking": step.thinking, "text": step.content})
            self._told = None
            for call in step.tool_calls:
                self._open_calls.add(call["id"])
                yield _tool_call(call["name"], call["id"], call["arguments"])
        elif step.role == StepRole.TOOL:
            if step.tool_call_id not in self._open_calls:
                yield _tool_call(step.tool_name, step.tool_call_id, step.arguments)
            self._open_calls.discard(step.tool_call_id)
            yield _tool_result(step)
            if not self._open_calls and not mark_of(step, "variable"):
                yield from self._begin_reply(run)
        elif step.role == StepRole.USER:
            yield from self._begin_reply(run)
        if mark_of(step, "retry") or (step.role == StepRole.ASSISTANT and step.is_error):
            self._told = None
            yield {"type": "status", "phase": "retry"}

    def _begin_reply(self, run: Run) -> Iterator[Event]:
        if self._told is None:
            self._told = {"thinking": "", "text": ""}
            if run.model:
                yield {"type": "status", "phase": "model"}

    def _of_reply(self, run: Run, said: dict[str, str]) -> Iterator[Event]:
        if self._told and not said["text"].startswith(self._told["text"]):
            self._told = None  # Another worker has taken over, and asked again.
            yield {"type": "status", "phase": "retry"}
        yield from self._begin_reply(run)
        told = self._told or {}
        for kind in ("thinking", "text"):
            if delta := said[kind][len(told[kind]) :]:
                yield {"type": kind, "delta": delta}
                told[kind] = said[kind]


def _tool_call(name: str, call_id: str, arguments: Any) -> Event:
    return {"type": "tool_call", "name": name, "id": call_id, "input": arguments}


def _tool_result(step: Step) -> Event:
    output: Any = step.content
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(step.content), dict | list):
            json.dumps(parsed, allow_nan=False)
            output = parsed
    identity = {"name": step.tool_name, "id": step.tool_call_id}
    return {"type": "tool_result", **identity, "ok": not step.is_error, "output": output}
