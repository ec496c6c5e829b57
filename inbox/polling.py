"""Waiting, without a thread, for an approved task to settle."""

import time
from uuid import UUID

from core.threads import in_database
from core.wakeups import listening
from inbox.models import Task
from workflows.queries.runs import waits_for_a_person

LONGEST_WAIT_SECONDS = 600
_LOOK_AGAIN_SECONDS = 1


async def until_settled_or_parked(task_id: UUID, *, seconds: float = LONGEST_WAIT_SECONDS) -> None:
    deadline = time.monotonic() + seconds
    with listening(f"task:{task_id}") as heard:
        while await in_database(_is_under_way, task_id) and time.monotonic() < deadline:
            await heard.next(_LOOK_AGAIN_SECONDS)


def _is_under_way(task_id: UUID) -> bool:
    task = Task.objects.select_related("run").only("status", "run__root_id").get(id=task_id)
    return not task.is_settled and task.run is not None and not waits_for_a_person(task.run)
