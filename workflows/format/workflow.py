"""A workflow file: its frontmatter, its instructions, and when its triggers fire."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AliasChoices, Field

from workflows.format.fields import (
    Code,
    Commas,
    Derived,
    Lower,
    Name,
    Names,
    Positive,
    Spec,
    Text,
    Upper,
    Version,
)
from workflows.format.manifest import LEARNING_MODES

WorkflowType = Literal["RUNNABLE", "TRIGGERED", "TOOL", "SYSTEM", "SIMULATION", "COMPACTION"]
TRIGGER_SOURCES = ("inbox", "workflowrun", "unitofwork")


@dataclass(frozen=True)
class Trigger:
    """`source:event[:learning mode]`, such as `inbox:SKILL_UPDATE:high`."""

    source: str
    event: str
    least_mode: str

    @classmethod
    def parse(cls, text: str) -> "Trigger":
        parts = [part.strip() for part in text.split(":")]
        if len(parts) not in (2, 3) or not all(parts):
            raise ValueError(
                f"'{text}' is not a trigger. Write inbox:ROUTING_TYPE, inbox:* or "
                "workflowrun:complete."
            )
        least_mode = parts[2].lower() if len(parts) == 3 else "off"
        if least_mode not in LEARNING_MODES:
            raise ValueError(f"'{parts[2]}' is not a learning mode. Use low, medium or high.")
        return cls(parts[0].lower(), parts[1], least_mode)

    @property
    def is_known(self) -> bool:
        return self.source == "inbox" or (
            self.source in TRIGGER_SOURCES and self.event.lower() == "complete"
        )

    def is_armed(self, learning_mode: str) -> bool:
        return LEARNING_MODES.index(learning_mode.lower()) >= LEARNING_MODES.index(self.least_mode)


def _check_triggers(triggers: tuple[str, ...]) -> tuple[str, ...]:
    for trigger in triggers:
        Trigger.parse(trigger)
    return triggers


class InputTool(Spec):
    variable: Name
    tool: Name
    parameters: dict[str, str] = {}


class WorkflowSpec(Spec):
    name: Name
    code: Code
    description: Text = ""
    version: Version = 1
    type: Annotated[WorkflowType, Upper] = "RUNNABLE"
    triggers: Annotated[Names, AfterValidator(_check_triggers)] = Field(
        (), validation_alias=AliasChoices("trigger", "triggers")
    )
    trigger_mode: Annotated[Literal["manual", "automatic"], Lower] = "manual"
    approvers: int = Field(0, ge=0, le=10)
    grades: Names = ()
    sample_rate: float = Field(1.0, ge=0, le=1)

    tools: Names = ()
    available_tools: Names = ()
    input_tools: tuple[InputTool, ...] = ()
    injected_skills: Names = ()
    available_skills: Names = ()
    system_prompt_code: Text = ""

    model: Annotated[Text, Field(max_length=200)] = ""
    max_turns: Positive = 10
    output_tokens: Annotated[tuple[Positive, ...], Commas, Field(min_length=1)] = (4096,)
    caching: Annotated[Literal["none", "automatic"] | None, Lower] = None
    thinking: Annotated[Literal["none", "adaptive", "extended", "effort"], Lower] = "none"
    thinking_budget: Annotated[Positive, Field(ge=1024)] | None = None
    thinking_effort: Annotated[Literal["low", "medium", "high", "xhigh", "max"] | None, Lower] = (
        None
    )
    session_timeout: Positive = 30
    max_recursion_depth: Positive = 5
    max_runs_per_hour: Positive = 50

    # Accepted so that existing brains deploy unchanged.
    auto_compaction: Any = None
    deployment_type: Any = None
    elevenlabs_agent_id: Any = None

    path: Annotated[str, Derived] = ""
    body: Annotated[str, Derived] = ""

    @cached_property
    def parsed_triggers(self) -> tuple[Trigger, ...]:
        return tuple(Trigger.parse(trigger) for trigger in self.triggers)

    @property
    def calls_model(self) -> bool:
        return self.model.lower() != "none"

    @property
    def is_eval(self) -> bool:
        return bool(self.triggers_from("workflowrun"))

    def triggers_from(self, source: str) -> list[Trigger]:
        return [t for t in self.parsed_triggers if t.source == source and t.is_known]

    def wants_entry(self, routing_type: str | None, learning_mode: str) -> bool:
        """Whether a new entry gets a task for this workflow."""
        return self.type == "TRIGGERED" and any(
            trigger.event in ("*", routing_type) and trigger.is_armed(learning_mode)
            for trigger in self.triggers_from("inbox")
        )

    def runs_unattended(self, learning_mode: str) -> bool:
        """Whether a task for this workflow starts without approval."""
        return not self.approvers and self._is_armed("inbox", learning_mode)

    def grades_unattended(self, learning_mode: str) -> bool:
        """Whether this eval starts by itself when a run completes."""
        return (
            self.trigger_mode == "automatic"
            and not self.approvers
            and self._is_armed("workflowrun", learning_mode)
        )

    def _is_armed(self, source: str, learning_mode: str) -> bool:
        return any(trigger.is_armed(learning_mode) for trigger in self.triggers_from(source))
