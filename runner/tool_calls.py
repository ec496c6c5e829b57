"""Who calls a tool, and what a call may have to wait for."""

from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from accounts.actor import Actor
from core.errors import Forbidden
from workflows.models import Run


@dataclass(frozen=True)
class ToolCall:
    """Who is calling. `run` is None when a key calls the tool directly."""

    actor: Actor
    run: Run | None = None
    call_id: str = ""

    @property
    def own_run(self) -> Run:
        if self.run is None:
            raise Forbidden("This tool works only inside a run.")
        return self.run


@dataclass(frozen=True)
class Waiting:
    """The tool's answer will come when this has ended."""

    kind: Literal["waitpoint", "run", "task"]
    id: UUID
