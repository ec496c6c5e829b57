"""Every job and sweep that a worker performs."""

import approvals.jobs
import engine.jobs
import feed.jobs
import grading.jobs
import runner.jobs
import search.jobs
from core.jobs import Job, Sweep
from worker import retention, setbacks

JOBS: tuple[Job, ...] = (*engine.jobs.JOBS, *runner.jobs.JOBS, *feed.jobs.JOBS, *grading.jobs.JOBS)
SWEEPS: tuple[Sweep, ...] = (
    *runner.jobs.SWEEPS,
    *retention.SWEEPS,
    *setbacks.SWEEPS,
    *approvals.jobs.SWEEPS,
    *feed.jobs.SWEEPS,
    *grading.jobs.SWEEPS,
    *search.jobs.SWEEPS,
)
