"""What the runner and a provider say to each other, free of any provider's library."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from brains import WorkflowSpec
from runner.conversation import RequestedCall
from runner.providers.endpoints import Endpoint
from workflows.models import Step

# The finish reason of a reply that filled the context window, which no output limit can help.
OUT_OF_CONTEXT = "context_window"


@dataclass(frozen=True)
class OfferedTool:
    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Question:
    endpoint: Endpoint
    workflow: WorkflowSpec
    conversation_id: str
    steps: Sequence[Step]
    tools: Sequence[OfferedTool]
    native_tools: Sequence[str]
    output_tokens: int
    # If set, the reply is streamed, and this hears each piece: ("text" or "thinking", the piece).
    on_piece: Callable[[str, str], None] | None = None


@dataclass(frozen=True)
class Reply:
    text: str
    thinking: str
    calls: list[RequestedCall]
    finish_reason: str
    # By the names of a step's fields.
    tokens: dict[str, int] = field(default_factory=dict)
    cost: Decimal | None = None
    # As JSON, when the reply holds something that the provider wants back exactly, such as signed
    # thinking. Of our own tool calls it has only the places.
    provider_parts: str = ""
    # Why the run cannot go on from this reply, and what to do.
    failure: str = ""
    # For whoever reads the run: what the workflow asked for and this model lacks.
    note: str = ""


class ProviderTrouble(Exception):
    """The provider gave no usable reply."""

    def __init__(
        self, cause: str, remedy: str, *, may_pass: bool, retry_after: float | None = None
    ) -> None:
        super().__init__(f"{cause} {remedy}")
        self.cause = cause
        self.may_pass = may_pass
        self.retry_after = retry_after
