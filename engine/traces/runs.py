"""Keeping each trace's run in step with the spans that have arrived so far."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from django.db.models import Exists, OuterRef, prefetch_related_objects
from django.utils import timezone

from accounts.actor import Actor
from core.bulk import insert_all
from core.text import storable
from engine.runs.recording import workflow_reported_to
from grading.tallies import as_counted, retally
from traces.queries.spans import stored_spans
from traces.spans.conversation import answer_in, question_in
from traces.spans.facts import Facts
from traces.spans.outline import Outline
from traces.spans.records import Span, moment
from workflows.models import INCOMPLETE, Headline, Origin, Run, RunStatus, Workflow
from workflows.operations.marks import note_outside_version

PAUSED = "The agent paused for a person. If it carried on, it did so in another trace."

# Everything about a run that its spans decide.
TRACED_FIELDS = [
    "workflow",
    "status",
    "version",
    "input",
    "response",
    "error",
    "notes",
    "model",
    "input_tokens",
    "output_tokens",
    "cost",
    "created_at",
    "started_at",
    "completed_at",
]
_NOTHING = Outline([])


@dataclass
class Arrival:
    """The new spans of one trace, and the facts of those that were already stored."""

    trace_id: str
    spans: dict[str, Span]
    facts: list[Facts]
    earlier: list[Facts]

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.earlier + self.facts)


def update_runs(actor: Actor, arrivals: Sequence[Arrival]) -> None:
    """The caller has locked the traces and stored the spans."""
    brain = actor.own_brain
    existing = locked_runs(actor, [each.trace_id for each in arrivals if each.earlier])
    prefetch_related_objects(list(existing.values()), "stored_headline")
    arrivals = [each for each in arrivals if each.outline.is_run or each.trace_id in existing]
    workflows = _workflows_named(actor, {each.outline.name for each in arrivals})
    runs, as_they_were = [], []
    for arrival in arrivals:
        if run := existing.get(arrival.trace_id):
            as_they_were.append(as_counted(run))
        else:
            run = Run(brain_id=brain.id, origin=Origin.TRACE, trace_id=arrival.trace_id)
            run.is_new = True
        run.workflow = workflows[arrival.outline.name]
        _describe(run, arrival.outline)
        _quote(run, arrival)
        runs.append(run)
    save_runs(runs)
    for run in existing.values():
        if run.headline:
            run.headline.change(**Headline.repeated_from(run))
    note_versions([run for run in runs if run.is_finished])
    if left := {run.workflow_id for run in as_they_were} - {run.workflow_id for run in runs}:
        _retire_if_unused(left)
    retally(brain, added=map(as_counted, runs), removed=as_they_were)


def locked_runs(actor: Actor, trace_ids: Collection[str]) -> dict[str, Run]:
    if not trace_ids:
        return {}
    runs = Run.objects.visible_to(actor).filter(trace_id__in=trace_ids, origin=Origin.TRACE)
    locked = runs.select_for_update(no_key=True).prefetch_related("workflow")
    return {run.trace_id or "": run for run in locked.order_by("id")}


def save_runs(runs: Sequence[Run]) -> None:
    insert_all(runs, matching=["id"], updating=TRACED_FIELDS)


def end(run: Run, outline: Outline) -> None:
    if not run.cancelled:
        run.error = storable(outline.error)
        run.status = RunStatus.FAILED if run.error else RunStatus.COMPLETED
        run.completed_at = min(moment(outline.end), timezone.now())


def note_versions(runs: Sequence[Run]) -> None:
    """For finished runs only: until its root arrives, a run's name and version may change."""
    latest_first = sorted(runs, key=lambda run: run.created_at, reverse=True)
    earliest = {(run.workflow_id, run.version): run for run in latest_first if run.version}
    for _, run in sorted(earliest.items()):
        note_outside_version(workflow=run.workflow, version=run.version, at=run.created_at)


def _describe(run: Run, outline: Outline) -> None:
    # An agent's clock may be wrong, and a run from the future would stay at the top of every list.
    run.created_at = run.started_at = min(moment(outline.start), timezone.now())
    run.version, run.model = storable(outline.version), storable(outline.model)
    run.input_tokens, run.output_tokens = outline.usage[:2]
    run.notes = [INCOMPLETE] if outline.is_incomplete else [PAUSED] if outline.is_paused else []
    if run.is_finished or not outline.is_incomplete:
        end(run, outline)
    else:
        run.status = RunStatus.RUNNING


def _quote(run: Run, arrival: Arrival) -> None:
    """Take the input and response afresh only if another span now says them better."""
    before, after = Outline(arrival.earlier) if arrival.earlier else _NOTHING, arrival.outline
    for field, read, was, best in (
        ("input", question_in, before.input_span_id, after.input_span_id),
        ("response", answer_in, before.output_span_id, after.output_span_id),
    ):
        if best != was:
            span = arrival.spans.get(best) or stored_spans(run.brain_id, arrival.trace_id).get(best)
            setattr(run, field, storable(read(span)) if span else "")


def _workflows_named(actor: Actor, names: Collection[str]) -> dict[str, Workflow]:
    workflows = {name: workflow_reported_to(actor, storable(name)) for name in sorted(names)}
    for workflow in workflows.values():
        if workflow.is_external and workflow.retired_at:
            workflow.change(retired_at=None)
    return workflows


def _retire_if_unused(workflow_ids: Collection[UUID]) -> None:
    """A run is named after its service or an inner agent only until its root says otherwise."""
    unused = ~Exists(Run.objects.filter(workflow=OuterRef("id")))
    provisional = Workflow.objects.filter(unused, id__in=workflow_ids, is_external=True)
    provisional.update(retired_at=timezone.now())
