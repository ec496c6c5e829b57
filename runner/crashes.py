"""Finding the run that kills its workers, among the others that were lost with them.

Resumed together they would die together, and all look guilty. So the more workers a run has lost
without storing a step, the fewer such suspects are resumed beside it. A step clears its name.
"""

from django.db.models import Q, QuerySet

from runner.failure import RunFailure
from workflows.models import Execution
from workflows.operations.runs import Claim, ready_executions

MOST_CRASHES = 5
# How many suspects may be under way at once, by the number of crashes.
SUSPECTS_AT_ONCE = {2: 16, 3: 1, 4: 1}

_SUSPECTED = Q(crashes__in=list(SUSPECTS_AT_ONCE))


def executions_whose_turn_it_is(lane: str) -> QuerySet[Execution]:
    """The lane's ready runs, less the suspects that must wait for others to be cleared."""
    ready = ready_executions().filter(lane=lane)
    queue = (
        ready_executions().filter(_SUSPECTED).order_by("crashes", "pk").values_list("pk", "crashes")
    )
    # Read first: a run that is claimed between the two queries then counts twice, not never.
    waiting = list(queue[: max(SUSPECTS_AT_ONCE.values())])
    if not waiting:
        return ready.filter(~_SUSPECTED)
    held = Execution.objects.filter(_SUSPECTED, worker__isnull=False)
    company = list(held.values_list("crashes", flat=True))
    admitted = []
    for run_id, crashes in waiting:
        company.append(crashes)
        if len(company) <= SUSPECTS_AT_ONCE[max(company)]:
            admitted.append(run_id)
    return ready.filter(~_SUSPECTED | Q(pk__in=admitted))


def refuse_if_deadly(claim: Claim) -> None:
    if claim.crashes >= MOST_CRASHES:
        raise RunFailure(
            f"{claim.crashes} workers in a row died while running this, and it got no further, so "
            "it was not resumed again. It may need more memory than a worker has. Check the "
            "worker's log and memory limit, and the size of the run's input and tool results."
        )
