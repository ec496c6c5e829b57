"""How a system tool is described, once, for runs, MCP, the API and the docs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator

from accounts.permissions import Permission
from core.errors import Invalid
from core.references import is_reference, is_uuid
from core.text import reveal
from runner.tool_calls import ToolCall, Waiting

_RETIRED_PARAMETERS = ("id", "inbox_entry_id", "workflow_id", "task_id")


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blank_options(cls, given: Any) -> Any:
        """Models fill optional parameters that they have no use for with null or ""."""
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()}
        return {
            name: value
            for name, value in given.items()
            if name not in optional or value not in (None, "")
        }


def _checked_reference(text: str) -> str:
    text = text.strip().lower()
    if is_uuid(text):
        raise ValueError("That is a UUID. Pass the 8-character reference, such as 'k3x9a2mq'.")
    if not is_reference(text):
        raise ValueError("A reference is 8 lower-case letters and digits, such as 'k3x9a2mq'.")
    return text


Reference = Annotated[str, AfterValidator(_checked_reference)]


@dataclass(frozen=True)
class SystemTool:
    name: str
    description: str
    arguments: type[BaseModel]
    handler: Callable[[ToolCall, Any], str | Waiting]
    # Whether a key may call it outside a run.
    direct: bool = False
    # What such a key needs. A reply that tells of the brain needs READ.
    needs: tuple[Permission, ...] = (Permission.READ,)

    def schema(self) -> dict[str, Any]:
        """The JSON Schema of its arguments."""
        return self.arguments.model_json_schema()

    def parse(self, given: Mapping[str, Any]) -> BaseModel:
        try:
            return self.arguments.model_validate(dict(given))
        except ValidationError as error:
            problems = [self._described(each) for each in error.errors()]
            raise Invalid(" ".join(problems[:10])) from None

    def _described(self, problem: Mapping[str, Any]) -> str:
        name = reveal(str(problem["loc"][0])[:80]) if problem["loc"] else self.name
        if problem["type"] == "missing":
            return f"{name} is required."
        if problem["type"] == "extra_forbidden":
            what = "is a retired parameter" if name in _RETIRED_PARAMETERS else "is not a parameter"
            known = ", ".join(self.schema()["properties"]) or "no parameters"
            return f"{name} {what}; {self.name} takes {known}."
        return f"{name}: {problem['msg'].removeprefix('Value error, ').rstrip('.')}."
