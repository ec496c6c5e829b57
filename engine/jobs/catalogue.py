"""Every job and sweep that a worker performs."""

from engine import inbox
from engine.feed import notifying, sweeps
from engine.jobs.declaration import Job, Sweep

JOBS: tuple[Job, ...] = (
    *inbox.JOBS,
    *notifying.JOBS,
)

SWEEPS: tuple[Sweep, ...] = (*sweeps.SWEEPS,)
