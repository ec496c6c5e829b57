"""Where a run has got to, read from its steps alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from workflows.models import Step, StepRole

OUT_OF_TOKENS = "max_tokens"
# The provider paused a long turn of its own tools, and wants to be asked to go on.
PAUSED = "pause_turn"
REFUSED = "refusal"


@dataclass(frozen=True)
class RequestedCall:
    id: str
    name: str
    # Text, if what the model sent was not a JSON object that can be stored exactly.
    arguments: dict[str, Any] | str
    # For one of the workflow's `input-tools`, the name that its result is shown under.
    variable: str = ""


def mark_of(step: Step, name: str) -> Any:
    """One of the facts that the runner keeps on a step for itself, or None."""
    return (step.native or {}).get(name)


def prompt_in(steps: Sequence[Step]) -> str:
    """The system prompt as it now stands. A chat renews it when its tags have new values."""
    renewed = [step.content for step in steps if mark_of(step, "prompt")]
    return "\n\n".join(renewed[-1:] or [s.content for s in steps if s.role == StepRole.SYSTEM])


@dataclass
class Conversation:
    steps: list[Step] = field(default_factory=list)

    def by(self, role: StepRole) -> list[Step]:
        return [step for step in self.steps if step.role == role]

    def result_of(self, call_id: str) -> Step | None:
        return next((s for s in self.by(StepRole.TOOL) if s.tool_call_id == call_id), None)

    def mark(self, call_id: str, name: str) -> Any:
        """What a note has recorded about a call that is under way."""
        marks = (mark_of(s, name) for s in self.by(StepRole.NOTE) if s.tool_call_id == call_id)
        return next(filter(None, marks), None)

    @property
    def call_ids(self) -> set[str]:
        asked = {call["id"] for step in self.steps for call in step.tool_calls}
        return asked | {step.tool_call_id for step in self.steps}

    @property
    def open_calls(self) -> list[RequestedCall]:
        """The calls in the model's latest reply that have no result yet."""
        calls = (call for step in self.by(StepRole.ASSISTANT)[-1:] for call in step.tool_calls)
        return [RequestedCall(**call) for call in calls if not self.result_of(call["id"])]

    @property
    def promoted_tools(self) -> list[str]:
        return [name for step in self.steps for name in mark_of(step, "promoted") or ()]

    @property
    def answer(self) -> Step | None:
        """The reply that ends the current exchange, if it has been given."""
        last = next(self._latest_replies(), None)
        if last is None or last.is_error or last.tool_calls or last.finish_reason == PAUSED:
            return None
        return last

    @property
    def turns_used(self) -> int:
        return sum(not step.is_error for step in self._latest_replies())

    @property
    def cut_off_attempts(self) -> int:
        """How many times running the model has just reached its output limit."""
        count = 0
        for step in self._latest_replies():
            if step.finish_reason != OUT_OF_TOKENS:
                break
            count += 1
        return count

    def _latest_replies(self) -> Iterator[Step]:
        """The replies since the user last spoke, newest first."""
        for step in reversed(self.steps):
            if step.role == StepRole.USER:
                return
            if step.role == StepRole.ASSISTANT:
                yield step
