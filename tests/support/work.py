"""Background work done in the calling thread, inside the test's own transaction."""

from inspect import iscoroutinefunction

from asgiref.sync import async_to_sync

from core.jobs import working_as
from worker.catalogue import JOBS, SWEEPS

WORKER = "test-worker"
MOST_ROUNDS = 200


def work(*extra_jobs):
    """Perform everything that is due until nothing is, and return how many jobs that took."""
    jobs = {job.name: job for job in (*JOBS, *extra_jobs)}.values()
    performed = set()
    for _ in range(MOST_ROUNDS):
        due = [(job, key) for job in jobs for key in job.due()]
        if not due:
            return len(performed)
        for job, key in due:
            assert (job.name, key) not in performed, f"{job.name} left {key} due"
            performed.add((job.name, key))
            _perform(job, key)
    raise AssertionError(f"Work was still due after {MOST_ROUNDS} rounds")


def sweep(*names):
    """Perform the named sweeps once, or all of them."""
    sweeps = {each.name: each for each in SWEEPS}
    with working_as(WORKER):
        for name in names or sweeps:
            sweeps[name].perform()


def _perform(job, key):
    perform = async_to_sync(job.perform) if iscoroutinefunction(job.perform) else job.perform
    with working_as(WORKER):
        perform(key)
