"""Every job and sweep that a worker performs."""

from engine import inbox, retention
from engine.feed import notifying, sweeps
from engine.jobs.declaration import Job, Sweep
from grading.tallies import recount_after_zone_changes

JOBS: tuple[Job, ...] = (
    *inbox.JOBS,
    *notifying.JOBS,
)

SWEEPS: tuple[Sweep, ...] = (
    *retention.SWEEPS,
    *sweeps.SWEEPS,
    Sweep("recount grades", 60, recount_after_zone_changes),
)
