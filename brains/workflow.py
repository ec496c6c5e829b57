"""A workflow file: its frontmatter, its instructions, and when its triggers fire."""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AliasChoices, Field

from brains.fields import (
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
from brains.triggers import Trigger

WorkflowType = Literal[
    "RUNNABLE", "TRIGGERED", "EVAL", "TOOL", "SYSTEM", "SIMULATION", "COMPACTION", "MCP"
]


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

    # The first is used. The format allows others to fail over to.
    models: Annotated[tuple[Name, ...], Commas] = Field((), validation_alias="model")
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
    failover_workflow: Any = None

    path: Annotated[str, Derived] = ""
    body: Annotated[str, Derived] = ""

    @cached_property
    def parsed_triggers(self) -> tuple[Trigger, ...]:
        return tuple(Trigger.parse(trigger) for trigger in self.triggers)

    @property
    def model(self) -> str:
        return self.models[0] if self.models else ""

    @property
    def calls_model(self) -> bool:
        return self.model.lower() != "none"

    @property
    def all_tools(self) -> tuple[str, ...]:
        """Each once, beginning with those that are called before the first turn."""
        first = (call.tool for call in self.input_tools)
        return tuple(dict.fromkeys([*first, *self.tools, *self.available_tools]))

    @property
    def is_eval(self) -> bool:
        return self.type == "EVAL" or bool(self.triggers_from("workflowrun"))

    def triggers_from(self, source: str) -> list[Trigger]:
        return [trigger for trigger in self.parsed_triggers if trigger.source == source]

    def wants_entry(self, routing_type: str | None, learning_mode: str) -> bool:
        """Whether a new entry gets a task for this workflow."""
        armed = self._armed("inbox", learning_mode)
        return self.type == "TRIGGERED" and any(each.covers(routing_type) for each in armed)

    def runs_unattended(self, learning_mode: str) -> bool:
        """Whether a task for this workflow starts without approval."""
        armed = self._armed("inbox", learning_mode)
        return not self.approvers and any(not each.needs_weight for each in armed)

    def grades_workflow(self, code: str) -> bool:
        """Whether this is an eval that may grade the runs of that workflow."""
        triggers = self.triggers_from("workflowrun")
        is_triggered = not triggers or any(each.covers(code) for each in triggers)
        return self.is_eval and is_triggered and (not self.grades or code in self.grades)

    def grades_unattended(self, learning_mode: str) -> bool:
        """Whether this eval starts by itself when a run completes."""
        armed = self._armed("workflowrun", learning_mode)
        # For the EVAL type, naming a learning mode is the way to ask for that.
        is_automatic = self.trigger_mode == "automatic" or (
            self.type == "EVAL" and any(each.least_mode != "off" for each in armed)
        )
        return bool(armed) and is_automatic and not self.approvers

    def _armed(self, source: str, learning_mode: str) -> list[Trigger]:
        return [each for each in self.triggers_from(source) if each.is_armed(learning_mode)]
