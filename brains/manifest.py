"""`brain-compose.yml`: the brain's settings, and the list of what it is made of."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BeforeValidator,
    Field,
    FiniteFloat,
    model_validator,
)

from brains.fields import Lower, Name, Names, Paths, Spec, Text

MANIFEST_PATHS = ("brain-compose.yml", "brain-compose.yaml", "brain.yml", "brain.yaml")
LEARNING_MODES = ("off", "low", "medium", "high")


# A tool that loads YAML and saves it again writes an unquoted `off` as `false`.
_FalseIsOff = BeforeValidator(lambda mode: "off" if mode == "false" else mode)


class GradingScale(Spec):
    """Which outside score counts as a run's grade, and the scale it is on."""

    name: Name = Field(validation_alias=AliasChoices("name", "score"))
    min: FiniteFloat
    max: FiniteFloat
    direction: Annotated[Literal["higher-is-better", "lower-is-better"], Lower]

    @model_validator(mode="before")
    @classmethod
    def _allow_short_direction(cls, data: Any) -> Any:
        if isinstance(data, dict) and str(data.get("direction")).lower() in ("higher", "lower"):
            return {**data, "direction": f"{data['direction']}-is-better"}
        return data

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.min >= self.max:
            raise ValueError("The scale is empty. Make 'min' smaller than 'max'.")
        return self

    @property
    def higher_is_better(self) -> bool:
        return self.direction == "higher-is-better"


def _check_hosts(hosts: tuple[str, ...]) -> tuple[str, ...]:
    for host in hosts:
        if "/" in host or "*" in host or host.count(":") == 1:
            raise ValueError(f"'{host}' is not a host name. Leave out scheme, port and wildcards.")
    return tuple(host.lower() for host in hosts)


class Manifest(Spec):
    name: Name
    description: Text = ""
    learning_mode: Annotated[Literal["off", "low", "medium", "high"], _FalseIsOff, Lower] = "off"
    allowed_callback_domains: Annotated[Names, AfterValidator(_check_hosts)] = ()
    review_changes: Annotated[Literal["capabilities", "all"], Lower] = "capabilities"
    llm_model: Names = ()
    grading: GradingScale | None = None

    connectors: Paths = ()
    tools: Paths = ()
    skills: Paths = ()
    blueprints: Paths = ()
    workflows: Paths = ()

    # Accepted so that existing brains deploy unchanged.
    version: Any = None
    embedding_model: Any = None
    checkpoint_strategy: Any = None
    max_checkpoints: Any = None
    entities: Any = None
    unitsofwork: Any = Field(None, validation_alias=AliasChoices("unitsofwork", "unitsOfWork"))
