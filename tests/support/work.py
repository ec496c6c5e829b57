"""Background work done in the calling thread, inside the test's own transaction."""

from inspect import iscoroutinefunction

from asgiref.sync import async_to_sync

from core.jobs import working_as
from worker.catalogue import JOBS, SWEEPS
from worker.pieces import pieces_due

WORKER = "test-worker"
MOST_ROUNDS = 200


def work(*extra_jobs):
    """Perform everything that is due until nothing is, and return how many jobs that took."""
    jobs = {job.name: job for job in (*JOBS, *extra_jobs)}.values()
    performed = set()
    for _ in range(MOST_ROUNDS):
        due = [piece for job in jobs for piece in pieces_due(job)]
        if not due:
            return len(performed)
        for piece in due:
            name, key = piece.job.name, piece.keys[0]
            assert (name, key) not in performed, f"{name} left {key} due"
            performed.add((name, key))
            perform(piece)
    raise AssertionError(f"Work was still due after {MOST_ROUNDS} rounds")


def sweep(*names):
    """Perform the named sweeps once, or all of them."""
    sweeps = {each.name: each for each in SWEEPS}
    with working_as(WORKER):
        for name in names or sweeps:
            sweeps[name].perform()


def due(name):
    """The pieces of the named job that a worker would take next, in order."""
    return pieces_due(next(job for job in JOBS if job.name == name))


def perform(piece):
    function = piece.job.perform
    with working_as(WORKER):
        (async_to_sync(function) if iscoroutinefunction(function) else function)(*piece.keys)
