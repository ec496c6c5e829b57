"""What each change to a workflow did to its grades."""

from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from functools import partial

from django.db import connection
from django.db.models import DateTimeField, prefetch_related_objects

from core.sql import fetch
from grading.statistics import Sample, interval_of_difference
from inbox.models import Entry
from workflows.models import Headline, Workflow, WorkflowChange

CAVEAT = (
    "This compares the periods before and after the change. It is not a controlled experiment: "
    "the requests, the judge or the model may have changed too."
)
# Enough to resolve a difference of a point or two, and it bounds the cost however long a period is.
NEAREST_GRADES = 1_000

_SAMPLE = f"""(
    SELECT COUNT(*) || ' ' || COALESCE(SUM(value) || ' ' || SUM(value * value), '0 0')
    FROM (
        SELECT value, version FROM {Headline._meta.db_table}
        WHERE workflow_id = mark.workflow_id
            AND run_created_at >= {{start}} AND run_created_at < {{end}}
        ORDER BY run_created_at {{order}}, run_id {{order}} LIMIT {NEAREST_GRADES}
    ) AS nearest {{only}}
)"""
# An outside agent may go back to an older version, or run two at once.
_OF_THIS_VERSION = "WHERE mark.release_id IS NOT NULL OR nearest.version IN (mark.version, '')"
# The ORM can't aggregate over a correlated LIMIT, and a query for each change would be too slow.
# The period before a change begins at the last change that a graded run followed, so several
# edits in a row are compared with what ran before them all.
_CHANGES = f"""
    SELECT mark.*,
        {_SAMPLE.format(start="mark.earlier", end="mark.at", order="DESC", only="")}
            AS sample_before,
        {_SAMPLE.format(start="mark.at", end="mark.later", order="ASC", only=_OF_THIS_VERSION)}
            AS sample_after
    FROM (
        SELECT this.*, COALESCE(LEAD(at) OVER (ORDER BY at, id), %(last)s) AS later, COALESCE((
            SELECT MAX(at) FROM {WorkflowChange._meta.db_table}
            WHERE workflow_id = this.workflow_id AND at <= (
                SELECT MAX(run_created_at) FROM {Headline._meta.db_table}
                WHERE workflow_id = this.workflow_id AND run_created_at < this.at
            )
        ), %(first)s) AS earlier
        FROM {WorkflowChange._meta.db_table} AS this
        WHERE workflow_id = %(workflow)s AND at >= %(since)s
    ) AS mark
    ORDER BY mark.at, mark.id
"""
_ANY_CHANGE = "SELECT 1 FROM workflows_workflowchange WHERE workflow_id = %s AND at >= %s LIMIT 1"
_FIRST = datetime(1, 1, 1, tzinfo=UTC)
_LAST = datetime(9999, 1, 1, tzinfo=UTC)


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    UNCLEAR = "unclear"


@dataclass(frozen=True)
class Effect:
    """`low` and `high` bound the difference with 95% confidence."""

    change: WorkflowChange
    before: float | None
    after: float | None
    count_before: int
    count_after: int
    low: float | None
    high: float | None

    @property
    def difference(self) -> float | None:
        return None if self.before is None or self.after is None else self.after - self.before

    @property
    def verdict(self) -> Verdict:
        if self.low is not None and self.low > 0:
            return Verdict.BETTER
        if self.high is not None and self.high < 0:
            return Verdict.WORSE
        return Verdict.UNCLEAR


def change_effects(workflow: Workflow, since: datetime | None = None) -> list[Effect]:
    """The workflow's changes, oldest first. `since` picks changes; it never narrows a period."""
    as_stored = partial(DateTimeField().get_db_prep_value, connection=connection)
    if not fetch(_ANY_CHANGE, [workflow.id.hex, as_stored(since or _FIRST)]):
        return []  # planning the query below costs more than the rest of a trend
    parameters = {
        "workflow": workflow.id.hex,
        "since": as_stored(since or _FIRST),
        "first": as_stored(_FIRST),
        "last": as_stored(_LAST),
    }
    effects = []
    for change in WorkflowChange.objects.raw(_CHANGES, parameters):
        change.workflow = workflow
        before, after = (_sample(vars(change)[f"sample_{side}"]) for side in ("before", "after"))
        low, high = interval_of_difference(before, after) or (None, None)
        effects.append(
            Effect(change, before.mean, after.mean, before.count, after.count, low, high)
        )
    return effects


def effects_of_entry(entry: Entry) -> list[Effect]:
    """The changes that the entry's tasks made, in every workflow that they touched."""
    changes = WorkflowChange.objects.filter(
        release__brain=entry.brain_id, release__entry_reference=entry.reference
    )
    made = {change.id: change for change in changes.select_related("workflow").order_by("-at")}
    earliest = {change.workflow: change.at for change in made.values()}
    effects = [
        effect
        for workflow, since in earliest.items()
        for effect in change_effects(workflow, since)
        if effect.change.id in made
    ]
    prefetch_related_objects([effect.change for effect in effects], "release")
    return sorted(effects, key=lambda effect: (effect.change.at, effect.change.workflow.code))


def _sample(totals: str) -> Sample:
    return Sample(*map(int, totals.split()))
