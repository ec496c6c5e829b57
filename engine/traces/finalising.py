"""What follows once a trace has gone quiet: evals or a failure item, each at most once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from accounts.actor import Actor
from accounts.events import new_event, store_events
from accounts.models import Brain
from approvals.models import ApprovalRequest, RequestStatus
from core.bulk import insert_all
from core.jobs import Job, id_in
from core.transactions import atomically
from engine.runs.finishing import follow_up
from engine.traces.runs import end, locked_runs, note_versions, save_runs
from engine.traces.scores import grade_from_scores, place_scores
from traces.models import Score, Trace
from traces.queries.spans import batches_of, stored_facts
from traces.queries.transcript import steps_of
from traces.spans.outline import Outline, pack_facts
from workflows.models import Run, RunStatus, StepRole

# Longer than the five seconds for which the SDKs hold a batch, so the next one is waited for.
QUIET = timedelta(seconds=6)
WAIT_FOR_ROOT = timedelta(minutes=5)
WAIT_FOR_GENAI = timedelta(days=7)
LOOK_AGAIN = timedelta(minutes=1)
# A piece ends at whichever comes first.
TRACES_AT_ONCE = 25
SPANS_AT_ONCE = 1_000


@dataclass(frozen=True)
class _Reading:
    """What is slow to work out about a trace, and so is done before any lock is taken."""

    received_at: datetime
    outline: Outline
    cost: Decimal | None


def _due() -> QuerySet[Trace]:
    return Trace.objects.filter(finalise_at__lte=timezone.now()).order_by("finalise_at")


def finalise_traces(*keys: str) -> None:
    """Finalise the first of these traces of one brain, and as many more as make a small piece."""
    ids = [id_in(key) for key in keys]
    traces = sorted(_due().filter(id__in=ids), key=lambda trace: ids.index(trace.id))
    cost_of = import_string("traces.prices.cost_of")
    readings, spans = {}, 0
    for trace in traces:
        outline = Outline(stored_facts(trace.brain_id, [trace.trace_id])[trace.trace_id])
        readings[trace.id] = _Reading(trace.received_at, outline, cost_of(outline))
        spans += outline.span_count
        if spans >= SPANS_AT_ONCE:
            break
    if readings:
        _finalise_unchanged(Actor.system(traces[0].brain), readings)


@atomically
def _finalise_unchanged(actor: Actor, readings: Mapping[UUID, _Reading]) -> None:
    """A trace for which more has arrived since it was read will be due again."""
    locked = _due().filter(id__in=readings).select_for_update(skip_locked=True)
    if traces := [each for each in locked if each.received_at == readings[each.id].received_at]:
        _finalise(actor, traces, readings)


def _finalise(actor: Actor, traces: Sequence[Trace], readings: Mapping[UUID, _Reading]) -> None:
    brain, now = actor.own_brain, timezone.now()
    trace_ids = [trace.trace_id for trace in traces]
    # A score and its response that arrived at the same moment did not see each other.
    grade_from_scores(actor, place_scores(brain).union(trace_ids))
    runs = locked_runs(actor, trace_ids)
    pending = ApprovalRequest.objects.filter(
        brain=brain, trace_id__in=trace_ids, status=RequestStatus.PENDING
    )
    waiting = set(pending.values_list("trace_id", flat=True))
    final, abandoned = {}, []
    for trace in traces:
        run, outline = runs.get(trace.trace_id), readings[trace.id].outline
        if run and not outline.span_count:
            trace.finalise_at = None  # a score has come for a run whose transcript was removed
            continue
        if run and outline.is_incomplete and trace.trace_id in waiting:
            # The agent is waiting for a person with its root span open, however long that takes.
            trace.received_at, trace.finalise_at = now, now + LOOK_AGAIN
            continue
        trace.finalise_at = _wait_until(trace, run, outline, now)
        if trace.finalise_at:
            continue
        if run:
            final[trace] = run, readings[trace.id]
        else:
            abandoned.append(trace.trace_id)
    _finish(actor, final)
    insert_all(
        traces,
        matching=["id"],
        updating=["received_at", "finalise_at", "evals_started", "failure_reported"],
    )
    if abandoned:
        _discard(brain, abandoned)


def _wait_until(trace: Trace, run: Run | None, outline: Outline, now: datetime) -> datetime | None:
    if run and not outline.is_incomplete:
        return None
    patience = trace.received_at + (WAIT_FOR_ROOT if run else WAIT_FOR_GENAI)
    return patience if patience > now else None


def _finish(actor: Actor, final: dict[Trace, tuple[Run, _Reading]]) -> None:
    if not final:
        return
    brain = actor.own_brain
    batches = batches_of(brain.id, [trace.trace_id for trace in final])
    logged = set(batches.filter(facts=pack_facts([])).values_list("trace_id", flat=True))
    changed = []
    for run, reading in final.values():
        run.brain = brain
        if reading.cost != run.cost or not run.is_finished or run.trace_id in logged:
            run.cost = reading.cost
            end(run, reading.outline)
            changed.append(run)
        if run.trace_id in logged:
            _quote_logged_messages(run)
    save_runs(changed)
    note_versions(changed)
    followed = [run for trace, (run, read) in final.items() if _is_news(trace, run, read.outline)]
    store_events([new_event(actor=actor, subject=run, verb=run.status.lower()) for run in followed])
    for run in followed:
        follow_up(run)


def _is_news(trace: Trace, run: Run, outline: Outline) -> bool:
    """Says so once for each kind of ending. Half a run would be graded unfairly, so it is not."""
    if run.status == RunStatus.FAILED:
        was_reported, trace.failure_reported = trace.failure_reported, True
        return not was_reported
    if trace.evals_started or outline.is_paused or not outline.is_whole_enough_to_grade:
        return False
    trace.evals_started = True
    return True


def _quote_logged_messages(run: Run) -> None:
    """Where messages came as log records, no span says what the run was asked or answered."""
    asked, answered = "", ""
    for step in steps_of(run):
        if step.role == StepRole.USER and not answered:
            asked = step.content
        elif step.role == StepRole.ASSISTANT and step.started_at:
            answered = step.content or answered
    run.input, run.response = run.input or asked, run.response or answered


def _discard(brain: Brain, trace_ids: Sequence[str]) -> None:
    """These never became runs, so nothing shows them."""
    batches_of(brain.id, trace_ids).delete()
    for model in (Score, Trace):
        model.objects.filter(brain=brain, trace_id__in=trace_ids).delete()


JOBS = (
    Job(
        "finalise traces",
        _due,
        finalise_traces,
        "unsettled_traces",
        since="finalise_at",
        rows_in_piece=TRACES_AT_ONCE,
    ),
)
