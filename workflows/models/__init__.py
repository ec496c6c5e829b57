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
from workflows.models.spans import ModelResponse, Score, SpanBatch, Trace

__all__ = [
    "FINISHED_STATUSES",
    "INCOMPLETE",
    "Awaited",
    "Band",
    "BrainFile",
    "FileVersion",
    "ModelResponse",
    "Origin",
    "Release",
    "ReleaseCause",
    "Run",
    "RunStatus",
    "Score",
    "SpanBatch",
    "Step",
    "StepRole",
    "Trace",
    "Workflow",
    "WorkflowChange",
]
