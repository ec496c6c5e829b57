from workflows.models.files import BrainFile, FileVersion, Release, ReleaseCause, WorkflowChange
from workflows.models.runs import (
    FINISHED_STATUSES,
    INCOMPLETE,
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
    "INCOMPLETE",
    "Awaited",
    "Band",
    "BrainFile",
    "FileVersion",
    "Origin",
    "Release",
    "ReleaseCause",
    "Run",
    "RunStatus",
    "Step",
    "StepRole",
    "Workflow",
    "WorkflowChange",
]
