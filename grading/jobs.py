"""Watching grades, and recounting them after a change of time zone."""

from core.jobs import Job, Sweep
from grading.alerts.drops import unwatched_grades, watch_grades
from grading.alerts.stalls import watch_for_stalls
from grading.tallies import recount_after_zone_changes

JOBS = (
    Job(
        "watch grades",
        unwatched_grades,
        watch_grades,
        "unwatched_grades",
        since="created_at",
        rows_in_piece=1_000,
    ),
)
SWEEPS = (
    Sweep("watch for stalled grading", 30, watch_for_stalls),
    Sweep("recount grades", 60, recount_after_zone_changes),
)
