from workflows.models.runs import (
    FINISHED_STATUSES,
    Awaited,
    Band,
    Origin,
    Run,
    RunStatus,
    Step,
    StepRole,
    Workflow,
)

__all__ = [
    "FINISHED_STATUSES",
    "Awaited",
    "Band",
    "Origin",
    "Run",
    "RunStatus",
    "Step",
    "StepRole",
    "Workflow",
]
