"""Every job and sweep that a worker performs."""

from engine import inbox, regressions, retention
from engine.feed import notifying, sweeps
from engine.jobs.declaration import Job, Sweep
from engine.traces import settling as traces
from grading.tallies import recount_after_zone_changes

JOBS: tuple[Job, ...] = (
    *inbox.JOBS,
    *notifying.JOBS,
    *regressions.JOBS,
    *traces.JOBS,
)

SWEEPS: tuple[Sweep, ...] = (
    *retention.SWEEPS,
    *sweeps.SWEEPS,
    *regressions.SWEEPS,
    Sweep("recount grades", 60, recount_after_zone_changes),
)
