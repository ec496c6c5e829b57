import functools

import pytest

from accounts.actor import Actor
from core.errors import Conflict, Forbidden
from engine.feed.track_record import track_record_of
from engine.members import deactivate_member
from engine.tasks import approve_task
from inbox.models import Task
from inbox.operations.decisions import complete_task, reject_task
from inbox.operations.tasks import assign_task, edit_task, retry_task
from tests.support.inbox import Inbox
from tests.support.racing import at_once
from tests.support.tenants import workflow
from workflows.models import Run

FAILS = [{"variable": "x", "tool": "get_inbox_entry", "parameters": {}}]


@pytest.fixture
def waiting(api, deploy, work):
    deploy(
        workflow("WF-FIX", "Note: {{task.expertOpinion}}", type="TRIGGERED")
        | workflow("WF-TWO", "Did {{task.action}}", type="TRIGGERED", approvers=2)
        | workflow("WF-BROKEN", type="TRIGGERED", input_tools=FAILS)
    )
    return lambda **fields: Task.objects.get(id=Inbox(api, work).waiting_task(**fields)["id"])


@pytest.mark.parametrize(
    ("role", "is_theirs", "may"),
    [
        ("VIEWER", True, False),
        ("MEMBER", False, False),
        ("MEMBER", True, True),
        ("MANAGER", False, True),
    ],
)
@pytest.mark.parametrize("decide", [approve_task, reject_task])
def test_managers_decide_anything_and_members_their_own(
    waiting, member, role, is_theirs, may, decide
):
    person = member(role)
    task = waiting(assignedTo=(person if is_theirs else member()).email)
    if may:
        assert decide(actor=Actor.of_member(person), task=task).decided_by == person.email
    else:
        with pytest.raises(Forbidden):
            decide(actor=Actor.of_member(person), task=task)


def test_a_member_cannot_take_a_task_or_point_their_own_at_another_workflow(waiting, member):
    person = member("MEMBER")
    actor, task = Actor.of_member(person), waiting(assignedTo=person.email)
    with pytest.raises(Forbidden):
        assign_task(actor=actor, task=waiting(), email=person.email)
    with pytest.raises(Forbidden):
        edit_task(actor=actor, task=task, workflow_code="WF-TWO")


def test_the_approvers_note_reaches_the_workflow(waiting, owner, work):
    approve_task(actor=Actor.of_member(owner), task=waiting(), note="Go gently")
    work()
    assert Task.objects.get().response == "Note: Go gently"


def test_two_approvers_must_be_two_people_who_saw_the_same_text(waiting, member, work):
    first, second = Actor.of_member(member()), Actor.of_member(member())
    task = waiting(workflowCode="WF-TWO", action="10")

    approve_task(actor=first, task=task)
    with pytest.raises(Conflict, match="already approved"):
        approve_task(actor=first, task=task)
    assert approve_task(actor=second, task=task, action="1000").status == "AWAITING_APPROVAL"
    task = approve_task(actor=first, task=task, revision=2)
    work()

    assert task.decided_by == f"{second.name} and {first.name}"
    assert Run.objects.get().response == "Did 1000"


def test_a_person_marks_a_task_without_a_workflow_done(waiting, owner):
    task = complete_task(actor=Actor.of_member(owner), task=waiting(workflowCode=None))
    assert (task.status, task.run) == ("COMPLETED", None)


def test_a_retry_is_a_new_task_that_waits_and_the_old_one_keeps_its_decision(waiting, owner, work):
    actor = Actor.of_member(owner)
    failed = approve_task(actor=actor, task=waiting(workflowCode="WF-BROKEN", action="Try"))
    work()

    retry = retry_task(actor=actor, task=failed)
    work()

    old, new = Task.objects.order_by("created_at")
    assert (old.status, old.decided_by, old.request.decided_at) == (
        "FAILED",
        owner.email,
        failed.request.decided_at,
    )
    assert (new, new.status, new.action) == (retry, "AWAITING_APPROVAL", "Try")
    with pytest.raises(Conflict, match=retry.reference):
        retry_task(actor=actor, task=failed)


def test_a_deactivated_members_tasks_return_to_the_queue(waiting, member, owner):
    leaver = member("MEMBER")
    waiting(assignedTo=leaver.email)
    deactivate_member(actor=Actor.of_member(owner), member=leaver)
    assert Task.objects.get().assignee is None


def test_the_track_record_counts_approvals_edits_rejections_and_grades(waiting, owner, api, work):
    actor = Actor.of_member(owner)
    task = approve_task(actor=actor, task=waiting(), action="Edited")
    approve_task(actor=actor, task=waiting())
    reject_task(actor=actor, task=waiting())
    api.put(f"/runs/{task.run_id}/grading", {"grading": 0})

    record = track_record_of(task.request)
    assert vars(record) == {"approved": 2, "edited": 1, "rejected": 1, "graded": 1, "average": 0}


@pytest.mark.django_db(transaction=True)
def test_of_eight_racing_decisions_one_wins_and_the_rest_are_told_who(waiting, member):
    task = waiting()

    def attempt(decide, actor):
        try:
            return decide(actor=actor, task=task, revision=1)
        except Conflict as refusal:
            return refusal.message

    deciders = [(decide, Actor.of_member(member())) for decide in [approve_task, reject_task] * 4]
    results = at_once([functools.partial(attempt, *each) for each in deciders])

    [won] = [result for result in results if isinstance(result, Task)]
    told = f"already {won.decision} by {won.decided_by}"
    assert sum(isinstance(result, str) and told in result for result in results) == 7
    assert Run.objects.count() == (won.decision == "approved")
