"""Every job and sweep that a worker performs."""

from engine.jobs.declaration import Job, Sweep

JOBS: tuple[Job, ...] = ()

SWEEPS: tuple[Sweep, ...] = ()
