"""What follows once a trace has gone quiet: evals or a failure item, each at most once."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from accounts.actor import Actor
from accounts.events import new_event, store_events
from accounts.models import Brain
from approvals.models import ApprovalRequest, RequestStatus
from core.bulk import insert_all
from core.jobs import Job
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
TRACES_AT_ONCE = 200


def _due() -> QuerySet[Trace]:
    return Trace.objects.filter(finalise_at__lte=timezone.now()).order_by("finalise_at")


def _next_key() -> list[str]:
    """One job finalises all that is due, so it is named after the trace that has waited longest."""
    return [
        f"{id} {at.isoformat()}" for id, at in _due().values_list("id", "finalise_at")[:1] if at
    ]


def finalise_traces(_key: str) -> None:
    while _finalise_some():
        pass


@atomically
def _finalise_some() -> bool:
    by_brain = defaultdict(list)
    for trace in _due().select_for_update(skip_locked=True)[:TRACES_AT_ONCE]:
        by_brain[trace.brain_id].append(trace)
    for brain in Brain.objects.filter(id__in=by_brain):
        _finalise(Actor.system(brain), by_brain[brain.id])
    return bool(by_brain)


def _finalise(actor: Actor, traces: Sequence[Trace]) -> None:
    brain, now = actor.own_brain, timezone.now()
    trace_ids = [trace.trace_id for trace in traces]
    # A score and its response that arrived at the same moment did not see each other.
    grade_from_scores(actor, place_scores(brain).union(trace_ids))
    runs, facts = locked_runs(actor, trace_ids), stored_facts(brain.id, trace_ids)
    pending = ApprovalRequest.objects.filter(
        brain=brain, trace_id__in=trace_ids, status=RequestStatus.PENDING
    )
    waiting = set(pending.values_list("trace_id", flat=True))
    final, abandoned = {}, []
    for trace in traces:
        run, outline = runs.get(trace.trace_id), Outline(facts[trace.trace_id])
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
            final[trace] = run, outline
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


def _finish(actor: Actor, final: dict[Trace, tuple[Run, Outline]]) -> None:
    if not final:
        return
    brain = actor.own_brain
    batches = batches_of(brain.id, [trace.trace_id for trace in final])
    logged = set(batches.filter(facts=pack_facts([])).values_list("trace_id", flat=True))
    cost_of = import_string("traces.prices.cost_of")
    changed = []
    for run, outline in final.values():
        run.brain, cost = brain, cost_of(outline)
        if cost != run.cost or not run.is_finished or run.trace_id in logged:
            run.cost = cost
            end(run, outline)
            changed.append(run)
        if run.trace_id in logged:
            _quote_logged_messages(run)
    save_runs(changed)
    note_versions(changed)
    followed = [run for trace, (run, outline) in final.items() if _is_news(trace, run, outline)]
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


JOBS = (Job("finalise traces", _next_key, finalise_traces),)
