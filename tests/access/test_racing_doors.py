import pytest

from inbox.models import Task
from tests.access.doors import Doors
from tests.access.world import Who, build_world
from tests.support.racing import at_once
from workflows.models import Run


@pytest.mark.django_db(transaction=True)
def test_of_decisions_racing_through_the_console_and_both_apis_one_wins(service, monkeypatch):
    monkeypatch.setattr("inbox.polling._is_under_way", lambda task_id: False)
    world = build_world(service.url)
    entry, task = world.names["entry"], world.names["task"]
    runs_before = Run.objects.count()
    calls = [
        (Doors().console, Who.OWNER, "POST", f"/console/cards/{task}/approve/", {"revision": 1}),
        (Doors().console, Who.ADMIN, "POST", f"/console/cards/{task}/reject/", {"revision": 1}),
        # The `signalbox` command decides through these two.
        (Doors().api, Who.MANAGER, "POST", f"/api/v1/waitpoints/{task}/approve", {}),
        (Doors().api, Who.OWNER, "POST", f"/api/v1/waitpoints/{task}/reject", {}),
        (
            Doors().api,
            Who.APPROVING_KEY,
            "PATCH",
            f"/inbox/{entry}/tasks/{task}",
            {"status": "RUNNING"},
        ),
    ]

    answers = at_once(
        [lambda each=each: each[0](world.callers[each[1]], *each[2:]) for each in calls]
    )

    decided = Task.objects.get(reference=task)
    assert sorted(answer.status for answer in answers) == [200, 409, 409, 409, 409]
    for answer in answers:
        assert (
            answer.status == 200
            or f"already {decided.decision} by {decided.decided_by}" in answer.text
        )
    assert Run.objects.count() - runs_before == (decided.decision == "approved")
