"""Which skills a workflow uses without naming them."""

from brains import BrainDefinition
from workflows.models import Step, StepRole, Workflow

RECENT_RUNS = 200


def paths_loaded_lately(workflow: Workflow, brain: BrainDefinition) -> set[str]:
    """The files of the skills that its latest runs loaded for themselves."""
    names = brain.names_for("get_skill", brain.workflows[workflow.code])
    runs = workflow.runs.order_by("-created_at", "-id").values("id")[:RECENT_RUNS]
    loads = Step.objects.filter(run__in=runs, role=StepRole.TOOL, tool_name__in=names)
    sent = loads.filter(is_error=False).values_list("arguments", flat=True)
    # A declaration may rename the parameter, so every value is tried as a code.
    codes = {str(value) for each in sent if isinstance(each, dict) for value in each.values()}
    return {skill.path for code in codes if (skill := brain.skill(code))}
