"""Finding runs."""

from uuid import UUID

from django.db.models import Q, QuerySet

from accounts.actor import Actor
from accounts.models import Scoped
from core.references import is_uuid
from workflows.models import Origin, Run, RunStatus

_RUNS = Run.objects.select_related("workflow", "headline")


def find_run(actor: Actor, name: str | UUID, *, among: Scoped[Run] = _RUNS) -> Run:
    """The run with this id, reference or trace id."""
    name, runs = str(name).strip().lower(), among.visible_to(actor)
    if is_uuid(name) and "-" not in name:
        for run in runs.filter(trace_id=name):
            return run
    return runs.find(name)


def outermost(run: Run) -> Run:
    """A workflow called as a tool is part of its caller's work."""
    while run.origin == Origin.TOOL and run.parent:
        run = run.parent
    return run


def call_tree_below(run: Run) -> QuerySet[Run]:
    """The run and the runs that it called. Exact for a top run; otherwise its whole tree."""
    return Run.objects.filter(Q(id=run.id) | Q(root_id=run.root_id or run.id))


def waits_for_a_person(run: Run) -> bool:
    return call_tree_below(run).filter(status=RunStatus.AWAITING_INPUT).exists()
