"""Every job and sweep that a worker performs."""

from engine.feed import notifying, sweeps
from engine.jobs.declaration import Job, Sweep

JOBS: tuple[Job, ...] = (*notifying.JOBS,)

SWEEPS: tuple[Sweep, ...] = (*sweeps.SWEEPS,)
