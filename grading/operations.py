"""Giving and correcting grades. A person's correction counts until someone clears it."""

from typing import Any
from uuid import UUID

from accounts.actor import Actor
from accounts.events import new_event, store_event
from accounts.permissions import Permission
from core import limits
from core.errors import Conflict, Forbidden
from core.sql import Select, insert_together
from core.text import checked_text, storable
from core.transactions import atomically
from grading.models import Grade, GradeSource
from grading.queries import judge_grade
from grading.scale import band_of, parse_grade
from grading.tallies import AsCounted, retally
from inbox.models import Entry
from workflows.models import Headline, Run, Workflow
from workflows.queries.runs import find_run

_RUNS_TO_LOCK = Run.objects.select_for_update(no_key=True, of=["self"]).only("id")
# Read once the lock is held: the statement that waits for it sees other tables as they were before.
_RUN_TO_GRADE = Select(
    """FROM workflows_run AS run
    JOIN workflows_workflow AS workflow ON workflow.id = run.workflow_id
    LEFT JOIN workflows_headline AS headline ON headline.run_id = run.id
    WHERE run.id = %s""",
    run=Run,
    workflow=Workflow,
    headline=Headline,
    defer=("input", "frozen", "variables", "caused_by"),
)


@atomically
def grade_run(
    *,
    actor: Actor,
    run_name: str | UUID,
    grade: object,
    entry_reference: str | None = None,
    reason: str = "",
) -> Run:
    """Replace the judge's grade and its link. `run_name` is an id, reference or trace id."""
    actor.require(Permission.GRADE)
    value = parse_grade(grade)
    run, headline = _locked_run(actor, run_name)
    entry = None
    if entry_reference:
        entry = Entry.objects.filter(brain=run.brain_id).only("reference").find(entry_reference)
    _keep(actor, run, "graded", GradeSource.JUDGE, value, entry=entry, reason=storable(reason))
    counts = headline.value if headline and headline.is_corrected else value
    _count(run, headline, counts, entry_reference=entry.reference if entry else "")
    return run


@atomically
def correct_grade(*, actor: Actor, run_name: str | UUID, grade: object, reason: str) -> Run:
    _require_grading_person(actor)
    value = parse_grade(grade)
    checked_text(reason, field="reason", limit=limits.NOTE_CHARACTERS, required=True)
    run, headline = _locked_run(actor, run_name)
    _keep(actor, run, "grade corrected", GradeSource.CORRECTION, value, reason=reason.strip())
    _count(run, headline, value, is_corrected=True)
    return run


@atomically
def clear_correction(*, actor: Actor, run_name: str | UUID) -> Run:
    _require_grading_person(actor)
    run, headline = _locked_run(actor, run_name)
    if not run.is_corrected:
        raise Conflict(f"Run {run.reference} has no correction to clear.")
    _keep(actor, run, "correction cleared", GradeSource.CORRECTION, None)
    judged = judge_grade(run)
    _count(run, headline, judged.value if judged else None, is_corrected=False)
    return run


def _require_grading_person(actor: Actor) -> None:
    actor.require(Permission.GRADE)
    if not actor.is_person:
        raise Forbidden("Only a person may correct a grade.")


def _locked_run(actor: Actor, name: str | UUID) -> tuple[Run, Headline | None]:
    run_id = find_run(actor, name, among=_RUNS_TO_LOCK).id
    [[run, workflow, headline]] = _RUN_TO_GRADE.rows(run_id.hex)
    run.workflow = workflow
    if actor.brain:
        run.brain = actor.brain
    if headline:
        run.stored_headline = headline
    return run, headline


def _keep(
    actor: Actor, run: Run, verb: str, source: GradeSource, value: int | None, **values: Any
) -> None:
    grade = Grade(
        brain_id=run.brain_id, run=run, source=source, value=value, given_by=actor.name, **values
    )
    store_event(
        new_event(actor=actor, subject=run, verb=verb, to=value, reason=grade.reason), grade
    )


def _count(run: Run, headline: Headline | None, grade: int | None, **values: Any) -> None:
    """Make this the grade that counts, in place of the headline that the run has."""
    before = headline.value if headline else None
    if grade is None:
        run.stored_headline.delete()
        run.refresh_from_db(fields=["headline"])
    elif headline:
        headline.change(value=grade, band=band_of(grade), **values)
    else:
        repeated = Headline.repeated_from(run)
        insert_together(Headline(run=run, value=grade, band=band_of(grade), **values, **repeated))
    place = (run.workflow_id, run.created_at)
    retally(run.brain, added=[AsCounted(*place, grade)], removed=[AsCounted(*place, before)])
