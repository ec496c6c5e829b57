"""Scores that outside judges send: as log records, span events or span attributes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from traces.spans.facts import Facts, Kind
from traces.spans.records import Attributes, Event, Span
from traces.spans.values import as_text, decoded, numbered

SCORE_EVENT = "gen_ai.evaluation.result"
FLATTENED_LISTS = [
    (f"{scope}{word}s", word)
    for scope in ("", "trace.", "session.")
    for word in ("evaluation", "annotation")
]
# Lists are numbered from zero, so these keys tell cheaply whether a span carries any score.
SCORE_KEYS = frozenset(
    ["gen_ai.evaluation.name", *(f"{key}.0.{word}.name" for key, word in FLATTENED_LISTS)]
)


@dataclass
class SentScore:
    """It judges the trace named, or else the one that holds the model response named."""

    trace_id: str
    response_id: str
    span_id: str
    at: int
    name: str
    value: float | None
    label: str
    explanation: str
    error: str


def score_in(event: Event) -> SentScore:
    attributes = event.attributes
    return SentScore(
        trace_id=event.trace_id,
        response_id=as_text(attributes.get("gen_ai.response.id")),
        span_id=event.span_id,
        at=event.at,
        name=as_text(attributes.get("gen_ai.evaluation.name")),
        value=_number(attributes.get("gen_ai.evaluation.score.value")),
        label=as_text(attributes.get("gen_ai.evaluation.score.label")),
        explanation=as_text(attributes.get("gen_ai.evaluation.explanation")),
        error=as_text(attributes.get("error.type")),
    )


def scores_on(span: Span, facts: Facts) -> Iterator[SentScore]:
    events = [event for event in span.events if event.name == SCORE_EVENT]
    if not SCORE_KEYS.isdisjoint(span.attributes):
        events += [
            Event(span.trace_id, span.span_id, SCORE_EVENT, span.end, attributes)
            for attributes in (span.attributes, *_unflattened(span.attributes))
        ]
    for score in map(score_in, events):
        # Feedback given later rides on a span of its own, which points at what it judges.
        if facts.kind not in (Kind.MODEL, Kind.TOOL, Kind.AGENT):
            if span.linked_trace_id:
                score.trace_id = span.linked_trace_id
            elif score.response_id and not span.parent_id:
                score.trace_id = ""
        if score.name:
            yield score


def _unflattened(attributes: Attributes) -> Iterator[Attributes]:
    for key, word in FLATTENED_LISTS:
        for fields in numbered(attributes, key):
            yield {
                "gen_ai.evaluation.name": fields.get(f"{word}.name"),
                "gen_ai.evaluation.score.value": fields.get(f"{word}.score"),
                "gen_ai.evaluation.score.label": fields.get(f"{word}.label"),
                "gen_ai.evaluation.explanation": fields.get(f"{word}.explanation"),
            }


def _number(value: Any) -> float | None:
    value = decoded(value)  # Some emitters write every attribute as text.
    return float(value) if isinstance(value, int | float) and math.isfinite(value) else None
