"""Marking the moments at which a workflow changed, for its chart and verdicts."""

from datetime import datetime

from brains import BrainDefinition
from core.transactions import atomically
from workflows.models import (
    Release,
    Workflow,
    WorkflowChange,
)
from workflows.queries.skills import paths_loaded_lately


def mark_workflows(
    release: Release, before: BrainDefinition, definition: BrainDefinition, paths: set[str]
) -> None:
    """A workflow that is new has nothing to be compared with, and gets no mark."""
    specs = definition.workflows
    changed_skills = paths & {skill.path for skill in before.skills.values()}

    def is_touched(workflow: Workflow) -> bool:
        spec = specs[workflow.code]
        if spec != before.workflows.get(spec.code) or definition.paths_behind(spec) & paths:
            return True
        return bool(changed_skills and changed_skills & paths_loaded_lately(workflow, before))

    WorkflowChange.objects.bulk_create(
        WorkflowChange(
            brain_id=release.brain_id,
            workflow=workflow,
            version=str(specs[workflow.code].version),
            at=release.created_at,
            release=release,
        )
        for workflow in Workflow.objects.filter(brain=release.brain_id, code__in=specs)
        if is_touched(workflow)
    )


@atomically
def note_outside_version(*, workflow: Workflow, version: str, at: datetime) -> None:
    """Mark when an outside agent's version first ran, in whichever order its runs are reported."""
    change, _ = WorkflowChange.objects.get_or_create(
        workflow=workflow,
        version=version,
        release=None,
        defaults={"brain_id": workflow.brain_id, "at": at},
    )
    if at < change.at:
        WorkflowChange.objects.filter(id=change.id, at__gt=at).update(at=at)
