"""Keeping outside judges' scores, and turning the one that the brain names into a grade."""

import hashlib
import math
from collections.abc import Collection, Iterable

import orjson
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Brain
from brains.manifest import GradingScale
from core.limits import CODE_CHARACTERS
from core.text import storable
from grading.operations import grade_run
from traces.models import ModelResponse, Score
from traces.spans.records import Span, moment
from traces.spans.scores import SentScore
from traces.spans.values import as_text
from workflows.models import Run
from workflows.queries.releases import definition_of


def store_scores(brain: Brain, scores: Collection[SentScore]) -> set[str]:
    """Returns the traces that have gained a score, be it new or one that was waiting for them."""
    Score.objects.bulk_create([_row(brain, score) for score in scores], ignore_conflicts=True)
    placed = place_scores(brain, {_code(s.response_id) for s in scores if not s.trace_id})
    return placed | {score.trace_id for score in scores if score.trace_id}


def note_responses(brain: Brain, spans: Iterable[Span]) -> None:
    traces = {
        _code(as_text(response_id)): span.trace_id
        for span in spans
        if (response_id := span.attributes.get("gen_ai.response.id"))
        and "gen_ai.evaluation.name" not in span.attributes
    }
    if not traces:
        return
    ModelResponse.objects.bulk_create(
        [
            ModelResponse(brain_id=brain.id, response_id=response_id, trace_id=trace_id)
            for response_id, trace_id in sorted(traces.items())
        ],
        ignore_conflicts=True,
    )
    place_scores(brain, traces.keys())


def place_scores(brain: Brain, response_ids: Collection[str] | None = None) -> set[str]:
    """Give scores that named only a response to its trace, and return those traces."""
    if response_ids is not None and not response_ids:
        return set()
    waiting = Score.objects.filter(brain=brain, trace_id="")
    if response_ids is not None:
        waiting = waiting.filter(response_id__in=response_ids)
    holder = ModelResponse.objects.filter(brain=brain, response_id=OuterRef("response_id"))
    trace_id = Subquery(holder.values("trace_id"))
    found = dict(waiting.annotate(of=trace_id).filter(of__isnull=False).values_list("id", "of"))
    Score.objects.filter(id__in=found).update(trace_id=trace_id)
    return set(found.values())


def grade_from_scores(actor: Actor, trace_ids: Collection[str]) -> None:
    """A run takes the latest score of the name that the brain grades by, if it is on the scale."""
    brain = actor.own_brain
    scale = definition_of(brain.release_id).manifest.grading
    if scale is None:
        return
    scores = Score.objects.filter(
        brain=brain,
        trace_id__in=trace_ids,
        name=scale.name,
        value__range=(scale.min, scale.max),
        error="",
    )
    latest = {score.trace_id: score for score in scores.order_by("scored_at", "id")}
    unused = {trace_id: score for trace_id, score in latest.items() if not score.became_grade}
    for run in Run.objects.filter(brain=brain, trace_id__in=unused).only("trace_id").order_by("id"):
        score = unused[run.trace_id or ""]
        if Score.objects.filter(id=score.id, became_grade=False).update(became_grade=True):
            grade = _grade(score.value or 0, scale)
            grade_run(actor=actor, run_name=run.id, grade=grade, reason=score.explanation)


def _grade(value: float, scale: GradingScale) -> int:
    share = (value - scale.min) / (scale.max - scale.min)
    return math.floor(100 * (share if scale.higher_is_better else 1 - share) + 0.5)


def _row(brain: Brain, score: SentScore) -> Score:
    return Score(
        brain_id=brain.id,
        trace_id=score.trace_id,
        response_id=_code(score.response_id),
        digest=hashlib.blake2b(orjson.dumps(score), digest_size=16).hexdigest(),
        name=_code(score.name),
        value=score.value,
        label=storable(score.label),
        explanation=storable(score.explanation),
        error=storable(score.error),
        scored_at=moment(score.at) if score.at else timezone.now(),
    )


def _code(text: str) -> str:
    return storable(text[:CODE_CHARACTERS])
