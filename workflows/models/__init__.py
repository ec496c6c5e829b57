from workflows.models.executions import Awaited, Execution
from workflows.models.files import BrainFile, FileVersion, Release, ReleaseCause, WorkflowChange
from workflows.models.headlines import HEADLINE_VALUES, Band, Headline
from workflows.models.runs import (
    FINISHED_STATUSES,
    INCOMPLETE,
    Origin,
    Run,
    RunStatus,
    Step,
    StepRole,
    Workflow,
)

__all__ = [
    "FINISHED_STATUSES",
    "HEADLINE_VALUES",
    "INCOMPLETE",
    "Awaited",
    "Band",
    "BrainFile",
    "Execution",
    "FileVersion",
    "Headline",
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
