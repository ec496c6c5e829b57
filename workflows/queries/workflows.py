"""Finding workflows by code."""

from uuid import UUID

from django.db.models import QuerySet

from accounts.actor import Actor
from accounts.models import Brain
from core.errors import NotFound
from core.sql import Select
from core.text import is_storable, quoted
from workflows.models import Workflow

_CODED = Select(
    "FROM workflows_workflow AS workflow WHERE brain_id = %s AND code = %s", workflow=Workflow
)


def active_workflows(actor: Actor) -> QuerySet[Workflow]:
    return Workflow.objects.visible_to(actor).filter(retired_at=None).order_by("name", "code")


def find_workflow(actor: Actor, code: str) -> Workflow:
    """The brain's workflow with this code, even if it is retired: its runs and grades remain."""
    if is_storable(code) and (workflow := workflow_coded(actor.own_brain, code)):
        return workflow
    raise NotFound(f"Workflow {quoted(code)} was not found.")


def workflow_coded(brain: Brain, code: str) -> Workflow | None:
    for row in _CODED.rows(brain.id.hex, code):
        workflow: Workflow = row[0]
        workflow.brain = brain
        return workflow
    return None


def workflow_ids(actor: Actor, code: str) -> list[UUID]:
    """Read apart from the list that they filter, so that its index can give the order."""
    return list(Workflow.objects.visible_to(actor).filter(code=code).values_list("id", flat=True))
