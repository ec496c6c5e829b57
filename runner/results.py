"""Storing what a tool call came to."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils import timezone

from brains.templates import render
from runner.context import result_context, template_context
from runner.conversation import RequestedCall
from runner.parking import report_tool_outcome
from runner.session import Session
from runner.toolbox import Tool
from workflows.models import Run, StepRole

RESULT_CHARACTERS = 200_000

# Slow work outside the database. It stores its own result.
RemoteCall = Callable[[], Awaitable[None]]


@dataclass(frozen=True)
class Output:
    text: str
    failed: bool = False
    # Said before the text, unless the tool's own template speaks instead.
    lead: str = ""


@dataclass
class Attempt:
    """A call that is being carried out. Its fields fill in as it gets further."""

    session: Session
    call: RequestedCall
    tool: Tool | None = None
    arguments: dict[str, Any] | None = None
    # The waitpoint that allowed it, and what the model should know about that decision.
    approval_id: UUID | None = None
    approval_remark: str = ""
    promoted: list[str] = field(default_factory=list)
    started_at: datetime = field(default_factory=timezone.now)

    def note(self, run: Run, content: str, **marks: Any) -> None:
        """Record how far the call has got, for whichever worker carries it on."""
        self.session.write(
            run,
            role=StepRole.NOTE,
            content=content,
            tool_name=self.call.name,
            tool_call_id=self.call.id,
            native=marks,
        )

    def conclude(self, run: Run, output: Output) -> None:
        redact, failed = self.session.redaction.text, output.failed
        # Before cutting, so that no secret is left half shown.
        text = redact(self._templated(output.text, failed) or output.lead + output.text)
        if len(text) > RESULT_CHARACTERS:
            text = f"{text[:RESULT_CHARACTERS]}\n[Cut off: the whole has {len(text):,} characters.]"
        marks = {"variable": self.call.variable, "promoted": self.promoted}
        self.session.write(
            run,
            role=StepRole.TOOL,
            content="\n\n".join(filter(None, [self.approval_remark, text])),
            is_error=failed,
            tool_name=self.call.name,
            tool_call_id=self.call.id,
            arguments=self.call.arguments if self.arguments is None else self.arguments,
            started_at=self.started_at,
            native={name: mark for name, mark in marks.items() if mark} or None,
        )
        if self.approval_id:
            report_tool_outcome(self.approval_id, ok=not failed, detail=text[:1_000])

    def _templated(self, output: str, failed: bool) -> str:
        if self.tool is None:
            return ""
        template = self.tool.spec.error_markdown if failed else self.tool.spec.response_markdown
        if not template:
            return ""
        result = result_context(output, failed=failed)
        return render(template, template_context(self.session.run, result=result))
