"""A run's steps as a conversation, a page of them at a time."""

import json
from dataclasses import dataclass
from typing import Any

from django.template.loader import get_template
from django.urls import reverse
from django.utils.safestring import SafeString

from traces.queries.transcript import steps_of
from workflows.models import Run, Step, StepRole

STEPS_AT_ONCE = 50
PREVIEW_CHARACTERS = 1_500
_CALLS_AT_ONCE = 8
# What the steps may take of a page's 100 KB. The step that crosses the line is the last.
_MARKUP_BYTES = 55_000


@dataclass(frozen=True)
class DrawnSteps:
    html: SafeString
    # The position of the first step that is not in it.
    end: int


def draw_steps(run: Run, start: int) -> DrawnSteps:
    steps = steps_of(run, offset=start, limit=STEPS_AT_ONCE, preview=PREVIEW_CHARACTERS)
    # Some providers use one id again in each turn, so only a later step answers a call.
    answers = {step.tool_call_id: step.position for step in steps if step.role == StepRole.TOOL}
    drawn: list[str] = []
    size = 0
    for step in steps:
        if size < _MARKUP_BYTES:
            # An answered call is shown once, folded together with its result.
            step.tool_calls = [
                call for call in step.tool_calls if answers.get(call["id"], -1) < step.position
            ]
            drawn.append(draw_step(run, step))
            size += len(drawn[-1].encode())
    return DrawnSteps(SafeString("".join(drawn)), start + len(drawn))


def draw_step(run: Run, step: Step, *, is_expanded: bool = False) -> str:
    calls = step.tool_calls if is_expanded else step.tool_calls[:_CALLS_AT_ONCE]
    context = {
        "step": step,
        "is_cut": step.is_cut or len(calls) < len(step.tool_calls),
        "is_expanded": is_expanded,
        "address": reverse("console:run_step", args=[run.reference, step.position]),
        "arguments": readable(step.arguments),
        "gist": _gist(step.arguments),
        "calls": [call | {"arguments": readable(call["arguments"])} for call in calls],
        "took": step.created_at - step.started_at if step.started_at else None,
    }
    return get_template("console/runs/step.html").render(context)


def whole_text(step: Step) -> str:
    """Everything in the step. One that has only its content is exactly that content."""
    parts = {
        "Thinking": step.thinking,
        "Arguments": readable(step.arguments),
        "Content": step.content,
        "Tool calls": readable(step.tool_calls or None),
    }
    present = {heading: text for heading, text in parts.items() if text}
    if list(present) == ["Content"]:
        return step.content
    return "\n\n".join(f"{heading}:\n{text}" for heading, text in present.items())


def readable(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    # Indenting deeply nested JSON would multiply its size.
    indented, plain = (json.dumps(value, ensure_ascii=False, indent=n) for n in (2, None))
    return indented if len(indented) < 3 * len(plain) + 100 else plain


def _gist(arguments: Any) -> str:
    if isinstance(arguments, dict):
        pairs = (
            f"{key}: {json.dumps(each, ensure_ascii=False)}" for key, each in arguments.items()
        )
        return ", ".join(pairs)[:120]
    return readable(arguments)[:120]
