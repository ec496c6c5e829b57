from workflows.models.executions import Awaited, Execution, Lane, SkippedEvals
from workflows.models.files import BrainFile, FileVersion, Release, ReleaseCause, WorkflowChange
from workflows.models.runs import (
    FINISHED_STATUSES,
    HEADLINE_VALUES,
    INCOMPLETE,
    Band,
    Headline,
    Origin,
    Run,
    RunStatus,
    Workflow,
)
from workflows.models.steps import Step, StepRole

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
    "Lane",
    "Origin",
    "Release",
    "ReleaseCause",
    "Run",
    "RunStatus",
    "SkippedEvals",
    "Step",
    "StepRole",
    "Workflow",
    "WorkflowChange",
]
