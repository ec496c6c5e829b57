"""Every job and sweep that a worker performs."""

from engine import callbacks, chat, inbox, retention, runner
from engine.alerts import drops, stalls
from engine.feed import notifying, sweeps
from engine.jobs.declaration import Job, Sweep
from engine.traces import settling as traces
from grading.tallies import recount_after_zone_changes
from search.indexing import index_changes

JOBS: tuple[Job, ...] = (
    *inbox.JOBS,
    *runner.JOBS,
    *callbacks.JOBS,
    *notifying.JOBS,
    *drops.JOBS,
    *traces.JOBS,
)

SWEEPS: tuple[Sweep, ...] = (
    *runner.SWEEPS,
    *chat.SWEEPS,
    *retention.SWEEPS,
    *sweeps.SWEEPS,
    *stalls.SWEEPS,
    Sweep("recount grades", 60, recount_after_zone_changes),
    Sweep("index for search", 3, index_changes),
)
