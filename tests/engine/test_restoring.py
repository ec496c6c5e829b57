"""What a backup holds may have gone further since, so after a restore it waits for a person."""

import pytest
from django.utils import timezone

from approvals.models import ApprovalRequest
from engine.restoring import hold_restored_work
from tests.support.declarations import tool, with_manifests
from tests.support.inbox import Inbox
from tests.support.runs import start
from tests.support.tenants import workflow
from tests.support.work import sweep
from workflows.models import Run


def test_an_unclaimed_approval_waits_again_and_says_why(api, manager, ask, heard):
    unclaimed, claimed = ask(title="Unclaimed"), ask(title="Claimed")
    for source in (unclaimed, claimed):
        manager.approve(source)
    api.post(f"/waitpoints/{claimed}/claim", {"claimant": "one"})

    hold_restored_work()

    assert api.post(f"/waitpoints/{unclaimed}/claim", {"claimant": "two"}).status_code == 409
    assert (heard(unclaimed)["status"], heard(claimed)["status"]) == ("PENDING", "APPROVED")
    card = manager.only(state="unread")
    assert (card["title"], card["payload"]["restored"]) == ("Unclaimed", True)
    assert manager.approve(unclaimed, revision=1).status_code == 409
    assert manager.approve(unclaimed, revision=2).json()["status"] == "APPROVED"


@pytest.mark.parametrize(("verb", "ending"), [("approve", "Completed"), ("reject", "Failed")])
def test_a_run_under_way_goes_on_only_if_a_person_says_so(verb, ending, api, manager, deploy, work):
    deploy(workflow("PAY"))
    start(api, "PAY")

    hold_restored_work()
    work()

    assert (Run.objects.get().status, Run.objects.get().step_count) == ("AwaitingInput", 0)
    card = manager.only(state="active")
    assert card["payload"]["restored"]
    assert manager.post(f"waitpoints/{card['source_id']}/{verb}").status_code == 200
    work()
    assert Run.objects.get().status == ending
    assert manager.rows(state="active") == []


def test_a_run_that_had_been_answered_still_hears_the_answer(api, manager, deploy, work):
    asking = [{"variable": "colour", "tool": "ask_human", "parameters": {"question": "Which?"}}]
    deploy(workflow("PAINT", "It is {{colour}}", input_tools=asking))
    start(api, "PAINT")
    work()
    manager.act(manager.only()["id"], "answer", input="Blue")

    hold_restored_work()
    work()

    manager.approve(manager.only(state="active")["source_id"])
    work()
    run = Run.objects.get()
    assert run.status == "Completed"
    assert "Blue" in run.steps.get(role="tool").content


def test_a_task_that_would_have_started_by_itself_waits_for_a_person(
    api, approving_api, manager, deploy, work
):
    deploy(workflow("WF-FIX", type="TRIGGERED", trigger="inbox:*"))
    inbox = Inbox(api, work)
    inbox.file()

    hold_restored_work()
    work()

    (task,) = api.get("/inbox/tasks").json()
    assert task["status"] == "AWAITING_APPROVAL"
    assert inbox.patch(task, by=approving_api, status="RUNNING").status_code == 403
    assert manager.approve(task["reference"]).json()["status"] == "RUNNING"


def calling(code, *tools, **frontmatter):
    calls = [{"variable": name, "tool": name} for name in tools]
    return workflow(code, input_tools=calls, **frontmatter)


@pytest.mark.parametrize("was_approved", [False, True])
def test_a_deadline_that_passed_since_the_backup_sets_no_run_going(
    was_approved, api, manager, deploy, service, work
):
    tools = tool("pay", api={"path": service.url}, requires_approval=True)
    deploy(
        with_manifests(
            tools | tool("mail", api={"path": service.url}) | calling("WF", "pay", "mail")
        )
    )
    start(api, "WF")
    work()
    if was_approved:
        manager.approve(manager.only()["source_id"])
    ApprovalRequest.objects.update(deadline=timezone.now(), expires_at=timezone.now())

    hold_restored_work()
    sweep("expire waitpoints")
    work()

    assert service.requests == []
    assert manager.only(state="active")["payload"]["status"] == "PENDING"


def test_rejecting_a_called_run_stops_its_caller_too(api, manager, deploy, service, work):
    asking = [{"variable": "colour", "tool": "ask_human", "parameters": {"question": "Which?"}}]
    tools = tool("child", workflow={"code": "CHILD"}) | tool("mail", api={"path": service.url})
    child = workflow("CHILD", type="TOOL", input_tools=asking)
    deploy(with_manifests(tools | child | calling("WF", "child", "mail")))
    start(api, "WF")
    work()
    manager.act(manager.only()["id"], "answer", input="Blue")

    hold_restored_work()
    manager.reject(manager.only(state="active")["source_id"], reason="It has happened.")
    work()

    assert service.requests == []
    assert list(Run.objects.values_list("cancelled", flat=True)) == [True, True]
