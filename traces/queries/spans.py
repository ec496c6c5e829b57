"""Reading what outside agents have reported."""

from collections import defaultdict
from collections.abc import Collection
from uuid import UUID

from django.db.models import QuerySet

from accounts.models import Brain
from traces.models import Score, SpanBatch, Trace
from traces.spans.facts import Facts
from traces.spans.outline import Outline, unpack_facts
from traces.spans.records import Span, unpack
from workflows.models import Run


def has_traces(brain: Brain) -> bool:
    """Whether any telemetry has arrived, even if none of it has made a run."""
    return Trace.objects.filter(brain=brain).exists()


def trace_of(run: Run) -> Outline | None:
    if not run.trace_id:
        return None
    facts = stored_facts(run.brain_id, [run.trace_id])[run.trace_id]
    return Outline(facts) if facts else None


def scores_of(run: Run) -> QuerySet[Score]:
    """The scores that outside judges gave the run, oldest first."""
    if not run.trace_id:
        return Score.objects.none()
    scores = Score.objects.filter(brain=run.brain_id, trace_id=run.trace_id)
    return scores.order_by("scored_at", "id")


def batches_of(brain_id: UUID, trace_ids: Collection[str]) -> QuerySet[SpanBatch]:
    return SpanBatch.objects.filter(brain=brain_id, trace_id__in=trace_ids)


def stored_facts(brain_id: UUID, trace_ids: Collection[str]) -> defaultdict[str, list[Facts]]:
    facts = defaultdict[str, list[Facts]](list)
    for trace_id, packed in batches_of(brain_id, trace_ids).values_list("trace_id", "facts"):
        facts[trace_id] += unpack_facts(packed)
    return facts


def stored_spans(brain_id: UUID, trace_id: str) -> dict[str, Span]:
    return unpack(batches_of(brain_id, [trace_id]).values_list("body", flat=True))
