"""Whose work a run is doing."""

from inbox.models import Task
from workflows.models import Origin, Run


def outermost(run: Run) -> Run:
    """A workflow called as a tool is part of its caller's work."""
    while run.origin == Origin.TOOL and run.parent:
        run = run.parent
    return run


def task_of(run: Run) -> Task | None:
    run = outermost(run)
    return Task.objects.filter(run=run).first() if run.origin == Origin.TASK else None
