import pytest

from accounts.models import Event
from tests.support.inbox import Inbox, body_of
from tests.support.tenants import workflow
from workflows.models import Run


def test_an_approval_answers_with_the_settled_task(inbox, approving_api, work):
    task = inbox.waiting_task(action="be brief")
    assert task["status"] == "AWAITING_APPROVAL"

    answer = inbox.patch(task, approving_api, status="RUNNING", revision=1, expertOpinion="Agreed")
    work()

    task = body_of(answer)
    assert (task["status"], task["expertOpinion"]) == ("COMPLETED", "Agreed")
    assert task["response"] == "Fixed the delay as asked: be brief"
    assert Run.objects.get(id=task["workflowRunId"]).input == "be brief"
    verbs = Event.objects.filter(subject_id=task["id"]).order_by("created_at")
    assert [each.verb for each in verbs] == ["added", "held", "approved", "completed"]


def test_a_plain_key_cannot_approve_and_is_told_which_flag_it_lacks(inbox):
    task = inbox.waiting_task()
    answer = inbox.patch(task, status="RUNNING", action="changed too")

    assert (answer.status_code, "--can-approve" in answer.json()["error"]) == (403, True)
    assert inbox.reread(task) == task


def test_whoever_approves_second_is_told_who_came_first(inbox, approving_api):
    task = inbox.waiting_task()
    inbox.patch(task, approving_api, status="RUNNING")

    for second in ({"status": "RUNNING"}, {"status": "CANCELLED", "revision": 1}):
        answer = inbox.patch(task, approving_api, **second)
        assert (answer.status_code, "approved by key" in answer.json()["error"]) == (409, True)
    assert Run.objects.count() == 1


def test_only_the_engine_starts_a_pending_task(inbox, approving_api):
    task = inbox.add_task(workflowCode="WF-FIX")
    assert inbox.patch(task, approving_api, status="RUNNING").status_code == 409


@pytest.mark.parametrize("status", ["COMPLETED", "FAILED", "PENDING", "DONE"])
def test_nobody_settles_or_rewinds_a_task_that_has_a_workflow(inbox, approving_api, status):
    task = inbox.waiting_task()
    assert inbox.patch(task, approving_api, status=status).status_code == 409
    inbox.patch(task, approving_api, status="RUNNING")
    assert inbox.patch(task, approving_api, status=status).status_code == 409


def test_a_task_without_a_workflow_waits_and_is_neither_approved_nor_done_by_a_key(
    inbox, approving_api
):
    task = inbox.waiting_task(workflowCode=None)

    assert task["status"] == "AWAITING_APPROVAL"
    assert inbox.patch(task, approving_api, status="RUNNING").status_code == 409
    assert inbox.patch(task, approving_api, status="COMPLETED").status_code == 403


@pytest.mark.parametrize(("mode", "status"), [("low", "AWAITING_APPROVAL"), ("high", "COMPLETED")])
def test_the_linked_workflow_alone_decides_whether_a_task_runs_by_itself(
    api, deploy, work, mode, status
):
    fix = workflow("WF-FIX", type="TRIGGERED", trigger="inbox:OTHER:high", trigger_mode="manual")
    deploy(fix, learning_mode=mode)
    assert Inbox(api, work).waiting_task()["status"] == status


@pytest.mark.parametrize("changed", ["action", "entry", "workflow link", "workflow file"])
def test_a_decision_on_an_older_revision_is_refused(inbox, api, approving_api, deploy, changed):
    task = inbox.waiting_task(action="refund 10")
    {
        "action": lambda: inbox.patch(task, action="refund 1000"),
        "entry": lambda: api.patch(f"/inbox/{task['entryId']}", {"body": "other"}),
        "workflow link": lambda: inbox.patch(task, workflowCode="WF-AUTO"),
        "workflow file": lambda: deploy(workflow("WF-FIX", "Do more.", type="TRIGGERED")),
    }[changed]()

    for status in ("RUNNING", "CANCELLED"):
        assert inbox.patch(task, approving_api, status=status, revision=1).status_code == 409
    task = inbox.reread(task)
    assert (task["status"], task["revision"]) == ("AWAITING_APPROVAL", 2)


def test_assigning_or_saving_the_same_text_keeps_the_revision(inbox, member):
    task = inbox.waiting_task(action="same")
    email = member("MEMBER").email
    task = inbox.patch(task, action="same", assignedTo=email.upper()).json()

    assert (task["revision"], task["assignedTo"]) == (1, email)
    assert inbox.patch(task, assignedTo=None).json()["assignedTo"] is None


def test_approval_freezes_the_action_the_entry_and_the_workflow(
    inbox, api, approving_api, deploy, work
):
    task = inbox.waiting_task(action="be brief")
    inbox.patch(task, approving_api, status="RUNNING")

    assert inbox.patch(task, action="be rude").status_code == 409
    api.patch(f"/inbox/{task['entryId']}", {"body": "something else"})
    deploy(workflow("WF-FIX", "A new prompt", type="TRIGGERED"))
    work()

    assert inbox.reread(task)["response"] == "Fixed the delay as asked: be brief"


def test_rejecting_cancels_with_the_reason_and_is_final(inbox, approving_api):
    task = inbox.patch(inbox.waiting_task(), status="CANCELLED", reason="Too risky").json()

    assert (task["status"], task["reason"]) == ("CANCELLED", "Too risky")
    assert inbox.patch(task, approving_api, status="RUNNING").status_code == 409
    assert inbox.patch(task, status="CANCELLED").json() == task


def test_cancelling_a_running_task_stops_its_run(inbox, approving_api, work):
    task = inbox.waiting_task()
    inbox.patch(task, approving_api, status="RUNNING")

    assert inbox.patch(task, status="CANCELLED").json()["status"] == "CANCELLED"
    work()
    run = Run.objects.get()
    assert (run.status, run.cancelled, run.step_count) == ("Failed", True, 0)


def test_a_task_whose_workflow_was_retired_cannot_be_approved(inbox, approving_api, deploy):
    task = inbox.waiting_task()
    deploy(workflow("WF-OTHER"))
    assert "retired" in inbox.patch(task, approving_api, status="RUNNING").json()["error"]


@pytest.mark.parametrize("bad", [{"workflowCode": "WF-NONE"}, {"assignedTo": "who@else.example"}])
def test_a_new_task_names_the_field_that_matches_nothing(inbox, api, bad):
    answer = api.post(f"/inbox/{inbox.file()['id']}/tasks", bad)
    assert (answer.status_code, answer.json()["error"].split(":")[0]) == (400, *bad)


def test_a_task_is_found_only_under_its_own_entry(inbox):
    task = inbox.waiting_task()
    assert inbox.patch(task | {"entryId": inbox.file()["id"]}, action="x").status_code == 404


def test_tasks_list_by_status_and_entry_and_count_as_pending_for_their_workflow(inbox, api):
    waiting, cancelled = inbox.waiting_task(), inbox.waiting_task()
    inbox.patch(cancelled, status="CANCELLED")

    assert api.get("/inbox/tasks?status=AWAITING_APPROVAL").json() == [waiting]
    assert api.get(f"/inbox/tasks?entry_id={waiting['entryId']}").json() == [waiting]
    pending = {each["code"]: each["pendingTasks"] for each in api.get("/workflows").json()}
    assert pending == {"WF-AUTO": 0, "WF-FIX": 1}
