"""The one way to read a run's steps, whether it ran here or elsewhere."""

import functools
from collections.abc import Sequence
from typing import Any
from uuid import UUID, uuid5

from django.db.models.functions import Left

from core.errors import NotFound
from core.text import storable, storable_json
from traces.models import SpanBatch
from traces.queries.spans import batches_of
from traces.spans.conversation import Line, conversation_of
from traces.spans.records import moment, unpack
from traces.spans.values import as_arguments, as_text
from workflows.models import Origin, Run, Step, StepRole


def steps_of(
    run: Run, *, offset: int = 0, limit: int | None = None, preview: int | None = None
) -> list[Step]:
    """The run's steps in order. Those of an outside run are made from its spans, and not saved.

    With `preview`, no text in a step is longer than that, and `is_cut` says whether any was.
    """
    end = None if limit is None else offset + limit
    if run.origin == Origin.TRACE:
        lines = _lines_of(run)[offset:end]
        steps = [_step_from(run, position, line) for position, line in enumerate(lines, offset)]
    else:
        steps = _stored_steps(run, offset, end, preview)
    return steps if preview is None else [_cut(step, preview) for step in steps]


def step_count(run: Run) -> int:
    return len(_lines_of(run)) if run.origin == Origin.TRACE else run.steps.count()


def full_step(run: Run, position: int) -> Step:
    if 0 <= position < step_count(run):
        return steps_of(run, offset=position, limit=1)[0]
    raise NotFound(f"Run {run.reference} has no step {position}.")


def _stored_steps(run: Run, offset: int, end: int | None, preview: int | None) -> list[Step]:
    steps = run.steps.filter(position__gte=offset).order_by("position")
    if end is not None:
        steps = steps.filter(position__lt=end)
    if preview is None:
        return list(steps)
    # One character more than is shown tells whether there was more.
    shortened = list(
        steps.defer("content", "thinking", "native").annotate(
            content_start=Left("content", preview + 1), thinking_start=Left("thinking", preview + 1)
        )
    )
    for step in shortened:
        step.content, step.thinking = step.content_start, step.thinking_start
    return list(shortened)


def _cut(step: Step, length: int) -> Step:
    def shorter(value: Any) -> Any:
        text = as_text(value)
        if len(text) <= length:
            return value
        step.is_cut = True
        return text[:length]

    step.content, step.thinking = shorter(step.content), shorter(step.thinking)
    step.arguments = shorter(step.arguments)
    step.tool_calls = [
        call | {"arguments": shorter(call.get("arguments"))} for call in step.tool_calls
    ]
    return step


def _lines_of(run: Run) -> Sequence[Line]:
    batches = batches_of(run.brain_id, [run.trace_id or ""])
    return _lines_in(frozenset(batches.values_list("id", flat=True)))


@functools.lru_cache(maxsize=2)
def _lines_in(batch_ids: frozenset[UUID]) -> Sequence[Line]:
    """A page asks for the count and then the steps. Batches never change, so it is never stale."""
    batches = SpanBatch.objects.filter(id__in=batch_ids).order_by("id")
    return conversation_of(unpack(batches.values_list("body", flat=True)))


def _step_from(run: Run, position: int, line: Line) -> Step:
    message = line.message
    step = Step(
        id=uuid5(run.id, str(position)),
        run=run,
        position=position,
        created_at=moment(line.at),
        role=message.role,
        content=storable(message.content),
        thinking=storable(message.thinking),
        finish_reason=storable(message.finish_reason),
        tool_calls=[
            storable_json(call._asdict() | {"arguments": as_arguments(call.arguments)})
            for call in message.calls
        ],
    )
    if call := message.answers:
        step.tool_call_id, step.tool_name = storable(call.id), storable(call.name)
        step.arguments = storable_json(as_arguments(call.arguments))
    if source := line.source:
        step.started_at, step.is_error = moment(source.start), bool(source.error)
    if source and step.role == StepRole.ASSISTANT:
        step.model = storable(source.model)
        step.input_tokens, step.output_tokens = source.usage[:2]
        step.cache_read_tokens, step.cache_write_tokens = source.usage[2:]
    return step
