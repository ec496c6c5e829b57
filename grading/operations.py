"""Giving and correcting grades. A person's correction counts until someone clears it."""

from typing import Any
from uuid import UUID

from accounts.actor import Actor
from accounts.events import record_event
from accounts.permissions import Permission
from core import limits
from core.errors import Conflict, Forbidden
from core.text import checked_text, storable
from core.transactions import atomically
from grading.models import Grade, GradeSource
from grading.queries import judge_grade
from grading.scale import band_of, parse_grade
from grading.tallies import as_counted, retally
from inbox.models import Entry
from workflows.models import Headline, Run
from workflows.queries.runs import find_run

# The headline is read afterwards: joined here, it could be as it was before the lock was won.
_RUNS_TO_GRADE = (
    Run.objects.select_for_update(no_key=True, of=["self"])
    .select_related("workflow")
    .defer("input", "frozen", "variables", "caused_by")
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
    run = _locked_run(actor, run_name)
    entry = None
    if entry_reference:
        entry = Entry.objects.filter(brain=run.brain_id).only("reference").find(entry_reference)
    _keep(actor, run, "graded", GradeSource.JUDGE, value, entry=entry, reason=storable(reason))
    counts = run.headline.value if run.is_corrected else value
    _count(run, counts, entry_reference=entry.reference if entry else "")
    return run


@atomically
def correct_grade(*, actor: Actor, run_name: str | UUID, grade: object, reason: str) -> Run:
    _require_grading_person(actor)
    value = parse_grade(grade)
    checked_text(reason, field="reason", limit=limits.NOTE_CHARACTERS, required=True)
    run = _locked_run(actor, run_name)
    _keep(actor, run, "grade corrected", GradeSource.CORRECTION, value, reason=reason.strip())
    _count(run, value, is_corrected=True)
    return run


@atomically
def clear_correction(*, actor: Actor, run_name: str | UUID) -> Run:
    _require_grading_person(actor)
    run = _locked_run(actor, run_name)
    if not run.is_corrected:
        raise Conflict(f"Run {run.reference} has no correction to clear.")
    _keep(actor, run, "correction cleared", GradeSource.CORRECTION, None)
    judged = judge_grade(run)
    _count(run, judged.value if judged else None, is_corrected=False)
    return run


def _require_grading_person(actor: Actor) -> None:
    actor.require(Permission.GRADE)
    if not actor.is_person:
        raise Forbidden("Only a person may correct a grade.")


def _locked_run(actor: Actor, name: str | UUID) -> Run:
    run = find_run(actor, name, among=_RUNS_TO_GRADE)
    if actor.brain:
        run.brain = actor.brain
    return run


def _keep(
    actor: Actor, run: Run, verb: str, source: GradeSource, value: int | None, **values: Any
) -> None:
    Grade(
        brain_id=run.brain_id, run=run, source=source, value=value, given_by=actor.name, **values
    ).insert()
    record_event(actor=actor, subject=run, verb=verb, to=value, reason=values.get("reason"))


def _count(run: Run, grade: int | None, **values: Any) -> None:
    as_it_was = as_counted(run)
    if grade is None:
        run.headline.delete()
        run.refresh_from_db(fields=["headline"])
    elif as_it_was.grading is None:
        repeated = Headline.repeated_from(run)
        Headline(run=run, value=grade, band=band_of(grade), **values, **repeated).insert()
    else:
        run.headline.change(value=grade, band=band_of(grade), **values)
    retally(run.brain, added=[as_counted(run)], removed=[as_it_was])
