"""Watching grades, and recounting them after a change of time zone."""

from core.jobs import Job, Sweep
from grading.alerts.drops import next_watch_key, watch_grades
from grading.alerts.stalls import watch_for_stalls
from grading.tallies import recount_after_zone_changes

JOBS = (Job("watch grades", next_watch_key, watch_grades),)
SWEEPS = (
    Sweep("watch for stalled grading", 30, watch_for_stalls),
    Sweep("recount grades", 60, recount_after_zone_changes),
)
