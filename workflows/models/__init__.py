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
from workflows.models.spans import ModelResponse, Score, SpanBatch, Trace

__all__ = [
    "FINISHED_STATUSES",
    "Awaited",
    "Band",
    "ModelResponse",
    "Origin",
    "Run",
    "RunStatus",
    "Score",
    "SpanBatch",
    "Step",
    "StepRole",
    "Trace",
    "Workflow",
]
