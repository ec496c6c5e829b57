"""Storing one export. The number of queries does not depend on how many spans it holds."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Brain
from accounts.permissions import Permission
from core.bulk import insert_all
from core.limits import SPANS_PER_TRACE
from core.transactions import atomically
from engine.traces.finalising import QUIET
from engine.traces.runs import Arrival, update_runs
from engine.traces.scores import grade_from_scores, note_responses, store_scores
from traces.models import SpanBatch, Trace
from traces.queries.spans import stored_facts
from traces.spans.facts import Facts, facts_of
from traces.spans.genai import MESSAGE_EVENTS
from traces.spans.outline import pack_facts
from traces.spans.records import Event, Span, pack
from traces.spans.scores import SCORE_EVENT, score_in, scores_on
from workflows.models import Run

BAD_IDS = "need a valid trace id and span id"
TRACE_IS_FULL = f"are past the limit of {SPANS_PER_TRACE:,} spans in a trace"
TRACE_WAS_REMOVED = "belong to a run whose transcript has been removed"
NO_TARGET = "need gen_ai.evaluation.name, and a trace id or gen_ai.response.id"
NOT_GENAI = "are not GenAI messages or evaluation results, which are all that Signalbox keeps"
MAY_NOT_GRADE = "are scores, rejected because this key lacks the grade scope"
MAY_NOT_REPORT = "are messages, rejected because this key lacks the report scope"


@dataclass
class Receipt:
    """What was not stored, counted by reason. Everything else was."""

    rejections: Counter[str] = field(default_factory=Counter)
    # These rode on spans, which were stored without them.
    scores_rejected: int = 0

    @property
    def rejected(self) -> int:
        return self.rejections.total()

    @property
    def explanation(self) -> str:
        counts = self.rejections + Counter({MAY_NOT_GRADE: self.scores_rejected})
        return " ".join(f"{count} {reason}." for reason, count in counts.items())


@atomically
def receive_spans(*, actor: Actor, spans: Collection[Span]) -> Receipt:
    actor.require(Permission.REPORT)
    brain, receipt = actor.own_brain, Receipt()
    sent: dict[str, dict[str, Span]] = defaultdict(dict)
    for span in spans:
        if span.trace_id and span.span_id:
            sent[span.trace_id].setdefault(span.span_id, span)
        else:
            receipt.rejections[BAD_IDS] += 1
    _lock_traces(brain, sent.keys() | {span.linked_trace_id for span in spans})
    arrivals = _new_spans(brain, sent, receipt)
    insert_all([_batch(brain, a.trace_id, a.facts, a.spans.values(), ()) for a in arrivals])
    update_runs(actor, arrivals)
    note_responses(brain, (span for arrival in arrivals for span in arrival.spans.values()))
    scores = [
        score
        for arrival in arrivals
        for facts in arrival.facts
        for score in scores_on(arrival.spans[facts.span_id], facts)
    ]
    # Otherwise a judge's score that was waiting for these spans counts once the trace is quiet.
    if actor.can(Permission.GRADE):
        grade_from_scores(actor, sent.keys() | store_scores(brain, scores))
    else:
        receipt.scores_rejected = len(scores)
    return receipt


@atomically
def receive_events(*, actor: Actor, events: Collection[Event]) -> Receipt:
    """Keep scores and messages. Either may come before the span that it belongs to."""
    if not actor.can(Permission.GRADE):
        actor.require(Permission.REPORT)
    brain, receipt = actor.own_brain, Receipt()
    scores, messages = [], defaultdict(list)
    for event in events:
        if event.name == SCORE_EVENT:
            score = score_in(event)
            if not actor.can(Permission.GRADE):
                receipt.rejections[MAY_NOT_GRADE] += 1
            elif score.name and (score.trace_id or score.response_id):
                scores.append(score)
            else:
                receipt.rejections[NO_TARGET] += 1
        elif event.name not in MESSAGE_EVENTS:
            receipt.rejections[NOT_GENAI] += 1
        elif not actor.can(Permission.REPORT):
            receipt.rejections[MAY_NOT_REPORT] += 1
        elif event.trace_id and event.span_id:
            messages[event.trace_id].append(event)
        else:
            receipt.rejections[BAD_IDS] += 1
    _lock_traces(brain, messages.keys() | {score.trace_id for score in scores})
    insert_all([_batch(brain, trace_id, [], (), logged) for trace_id, logged in messages.items()])
    grade_from_scores(actor, store_scores(brain, scores))
    return receipt


def _lock_traces(brain: Brain, trace_ids: Iterable[str]) -> None:
    """Exports of one trace take turns from here on. Locking in order keeps them from deadlock."""
    now = timezone.now()
    shared = {
        "brain_id": brain.id,
        "created_at": now,
        "received_at": now,
        "finalise_at": now + QUIET,
    }
    insert_all(
        [Trace(trace_id=trace_id, **shared) for trace_id in sorted(trace_ids) if trace_id],
        matching=["brain", "trace_id"],
        updating=["received_at", "finalise_at"],
    )


def _batch(
    brain: Brain, trace_id: str, facts: list[Facts], spans: Iterable[Span], events: Iterable[Event]
) -> SpanBatch:
    return SpanBatch(
        brain_id=brain.id, trace_id=trace_id, facts=pack_facts(facts), body=pack(spans, events)
    )


def _new_spans(brain: Brain, sent: dict[str, dict[str, Span]], receipt: Receipt) -> list[Arrival]:
    """A span that was sent before is acknowledged again, and changes nothing."""
    stored = stored_facts(brain.id, sent.keys())
    removed = _runs_among(brain, [trace_id for trace_id in sent if not stored[trace_id]])
    arrivals = []
    for trace_id, spans in sent.items():
        if trace_id in removed:
            receipt.rejections[TRACE_WAS_REMOVED] += len(spans)
            continue
        earlier = stored[trace_id]
        known = {facts.span_id for facts in earlier}
        new = [span for span in spans.values() if span.span_id not in known]
        room = SPANS_PER_TRACE - len(known)
        if len(new) > room:
            receipt.rejections[TRACE_IS_FULL] += len(new) - room
        if kept := {span.span_id: span for span in new[:room]}:
            arrivals.append(Arrival(trace_id, kept, list(map(facts_of, kept.values())), earlier))
    return arrivals


def _runs_among(brain: Brain, trace_ids: Collection[str]) -> set[str | None]:
    runs = Run.objects.filter(brain=brain, trace_id__in=trace_ids)
    return set(runs.values_list("trace_id", flat=True))
