"""Nobody gets round the decision: revisions, roles, second approvers and an agent's own work."""

from functools import partial

import pytest

from accounts.actor import Actor
from accounts.operations.members import add_member, update_member
from approvals.operations.credentials import set_credential
from core.errors import Forbidden, Invalid
from engine.decisions import approve, assign, edit
from engine.members import change_member, deactivate_member
from inbox.models import Task
from tests.support.feeds import refusal
from tests.support.inbox import Inbox
from tests.support.runs import start
from tests.support.tenants import workflow
from workflows.models import Run

CREDENTIAL = {"collection": "escalations", "type": "CREDENTIAL", "credential": "BANK_KEY"}


@pytest.fixture
def system(brain):
    return Actor.system(brain.organisation)


@pytest.mark.parametrize("verb", ["approve", "reject"])
def test_a_decision_without_a_revision_is_refused_once_a_task_has_changed(
    verb, api, manager, waiting_task
):
    reference = waiting_task()
    api.post("/tools/update_inbox_task", {"inbox_task_reference": reference, "action": "5000"})

    assert "revision 2" in refusal(manager.post(f"waitpoints/{reference}/{verb}"), 409)
    assert not Run.objects.exists()
    assert manager.post(f"waitpoints/{reference}/{verb}", revision=2).status_code == 200


def test_a_decision_without_a_revision_is_refused_once_a_call_has_changed(
    manager, colleague, ask, heard
):
    source = ask(arguments={"amount": 5})
    saved = {"revision": 1, "arguments": {"amount": 5000}}
    edit(actor=Actor.of_member(colleague.member), source_id=source, **saved)

    assert manager.approve(source).status_code == 409
    assert (heard(source)["status"], heard(source)["arguments"]) == ("PENDING", {"amount": 5000})
    assert manager.approve(source, revision=2).json()["status"] == "APPROVED"


def test_an_approving_key_names_the_revision_of_a_task_that_has_changed(
    api, approving_api, waiting_task
):
    named = {"inbox_task_reference": waiting_task()}
    api.post("/tools/update_inbox_task", named | {"action": "Refund 5000"})
    task = Task.objects.get()
    path = f"/inbox/{task.entry_id}/tasks/{task.id}"

    assert approving_api.patch(path, {"status": "RUNNING"}).status_code == 409
    approval = named | {"status": "RUNNING"}
    assert approving_api.post("/tools/update_inbox_task", approval).status_code == 409
    entry = api.post("/tools/get_inbox_entry", {"inbox_entry_reference": task.entry.reference})
    assert "revision: 2" in entry.json()["output"]
    approving_api.post("/tools/update_inbox_task", approval | {"revision": 2})
    assert Run.objects.get().input == "Refund 5000"


def test_a_role_restricts_who_decides(feed_of, owner, member, manager, ask, heard):
    source, admin = ask(role="OWNER"), feed_of(member("ADMIN"))

    for lower in (manager, admin):
        assert "OWNER" in refusal(lower.approve(source), 403)
        assert lower.reject(source).status_code == 403
    with pytest.raises(Invalid, match="OWNER"):
        assign(actor=Actor.of_member(owner), source_id=source, email=manager.email)
    assert feed_of(owner).approve(source).json()["status"] == "APPROVED"


def test_naming_a_member_does_not_lift_the_role(feed_of, owner, manager, ask):
    source = ask(role="OWNER", assignedTo=manager.email)

    assert manager.approve(source).status_code == 403
    assert feed_of(owner).only()["target_role"] == "OWNER"


def test_a_critical_credential_takes_two_managers_whoever_the_agent_names(
    feed_of, member, manager, colleague, ask, heard
):
    junior = feed_of(member("MEMBER"))
    source = ask(**CREDENTIAL, assignedTo=junior.email, approvers=1)

    assert junior.resolve(source).status_code == 403
    assert manager.only()["payload"]["approvers"] == 2
    assert manager.resolve(source).json()["status"] == "PENDING"
    assert manager.resolve(source).status_code == 409
    assert colleague.resolve(source).json()["status"] == "APPROVED"
    assert heard(source)["decidedBy"] == f"{manager.email} and {colleague.email}"


def test_a_members_signature_stops_counting_when_the_credentials_level_rises(
    system, feed_of, member, manager, colleague, ask
):
    junior = feed_of(member("MEMBER"))
    set_credential(actor=system, name="BANK_KEY", level=1)
    source = ask(**CREDENTIAL, assignedTo=junior.email, approvers=2)
    junior.resolve(source)
    set_credential(actor=system, name="BANK_KEY", level=4)

    assert manager.resolve(source).json()["signed_by"] == [manager.email]
    assert colleague.resolve(source).json()["signed_by"] == [manager.email, colleague.email]


@pytest.mark.parametrize("kind", ["task", "call"])
@pytest.mark.parametrize("fate", ["deactivated", "made a viewer"])
def test_the_signature_of_someone_who_has_lost_the_right_no_longer_counts(
    kind, fate, system, feed_of, member, manager, colleague, ask, waiting_task
):
    source = waiting_task(approvers=2) if kind == "task" else ask(approvers=2)
    manager.approve(source)
    if fate == "deactivated":
        deactivate_member(actor=system, member=manager.member)
    else:
        update_member(actor=system, member=manager.member, role="VIEWER")

    second = colleague.approve(source).json()
    assert (second["signed_by"], second["decided_by"]) == ([colleague.email], None)
    third = feed_of(member("MANAGER"))
    assert third.approve(source).json()["decided_by"] == f"{colleague.email} and {third.email}"


@pytest.mark.parametrize("remove", [deactivate_member, partial(change_member, role="VIEWER")])
def test_an_unclaimed_approval_waits_again_when_its_approver_loses_the_right(
    remove, api, system, manager, colleague, ask, heard
):
    unclaimed, claimed = ask(title="Unclaimed"), ask(title="Claimed")
    for source in (unclaimed, claimed):
        manager.approve(source)
    api.post(f"/waitpoints/{claimed}/claim", {"claimant": "one"})

    remove(actor=system, member=manager.member)

    assert api.post(f"/waitpoints/{unclaimed}/claim", {"claimant": "one"}).status_code == 409
    assert (heard(unclaimed)["status"], heard(claimed)["status"]) == ("PENDING", "APPROVED")
    assert colleague.titles(state="active") == ["Unclaimed"]
    assert colleague.approve(unclaimed).json()["decided_by"] == colleague.email


def test_the_first_approvers_note_reaches_the_second_and_the_agent(manager, colleague, ask, heard):
    source = ask(approvers=2)
    colleague.mark(colleague.only()["id"], "read")

    manager.approve(source, reason="I rang the customer.")

    assert colleague.badge() == 1
    notes = colleague.only()["payload"]["notes"]
    assert notes == [{"by": manager.email, "note": "I rang the customer."}]
    colleague.approve(source, reason="Agreed.")
    assert heard(source)["reason"] == "I rang the customer.\n\nAgreed."


@pytest.mark.parametrize("part", ["filed", "added", "edited", "reworded"])
def test_an_approving_key_cannot_approve_its_own_work(part, api, approving_api, deploy, work):
    deploy(workflow("WF-FIX"))
    ours, theirs = Inbox(approving_api, work), Inbox(api, work)
    entry = (ours if part == "filed" else theirs).file()
    task = (ours if part == "added" else theirs).waiting_task(entry)
    if part == "edited":
        ours.patch(task, action="Refund 5000")
    if part == "reworded":
        approving_api.patch(f"/inbox/{entry['id']}", {"body": "Refund 5000"})

    answer = ours.patch(
        task, status="RUNNING", revision=ours.reread(task)["revision"], action="More."
    )

    assert "someone else must approve" in refusal(answer, 403)
    assert not Run.objects.exists()


def test_an_approving_key_cannot_approve_what_a_run_that_it_started_filed(
    api, approving_api, deploy, work
):
    finding = {"title": "Pay me", "body": "5000", "routing_type": "PAY"}
    filing = [{"variable": "filed", "tool": "create_inbox_entry", "parameters": finding}]
    deploy(workflow("FILE", input_tools=filing) | workflow("WF-FIX"))
    start(approving_api, "FILE")
    work()
    inbox = Inbox(api, work)
    task = inbox.waiting_task(api.get("/inbox").json()[0])

    assert inbox.patch(task, by=approving_api, status="RUNNING").status_code == 403


def test_a_deactivated_members_messages_stay_private(
    system, feed_of, member, manager, colleague, ask, tell
):
    tell("For you alone", assignedTo=manager.email)
    ask(title="Somebody must decide", assignedTo=manager.email)

    deactivate_member(actor=system, member=manager.member)

    assert colleague.titles() == ["Somebody must decide"]
    assert feed_of(member("VIEWER")).rows() == []


def test_a_signature_does_not_come_back_with_its_signer(system, manager, colleague, ask):
    source = ask(approvers=2)
    manager.approve(source)
    deactivate_member(actor=system, member=manager.member)
    add_member(actor=system, email=manager.email, role="MANAGER")

    assert colleague.approve(source).json()["signed_by"] == [colleague.email]


def test_an_approving_key_cannot_turn_a_task_into_other_work(api, approving_api, deploy, work):
    deploy(workflow("WF-FIX"))
    inbox = Inbox(api, work)
    task = inbox.waiting_task(workflowCode=None, action="Phone the customer")

    answer = inbox.patch(task, by=approving_api, status="RUNNING", workflowCode="WF-FIX")

    assert "someone else must approve" in refusal(answer, 403)


def test_what_a_deactivated_member_had_decided_stays_private_unless_it_fails(
    api, system, feed_of, member, manager, colleague, ask
):
    viewer, source = feed_of(member("VIEWER")), ask(assignedTo=manager.email)
    manager.approve(source)
    api.post(f"/waitpoints/{source}/claim", {"claimant": "one"})

    deactivate_member(actor=system, member=manager.member)
    assert colleague.rows() == []
    api.post(f"/waitpoints/{source}/outcome", {"ok": False})

    assert colleague.titles(state="unread") == ["Approved, but it failed: Refund order 7"]
    assert viewer.rows() == []


def test_a_request_for_someone_who_cannot_decide_it_goes_only_to_managers(
    feed_of, member, manager, ask
):
    named, other = feed_of(member("VIEWER")), feed_of(member("MEMBER"))
    ask("escalations", assignedTo=named.email)

    assert (len(manager.rows()), other.rows()) == (1, [])


def test_an_approval_on_its_way_when_its_sender_is_deactivated_is_refused(system, manager, ask):
    source, actor = ask(), Actor.of_member(manager.member)
    deactivate_member(actor=system, member=manager.member)

    with pytest.raises(Forbidden, match="deactivated"):
        approve(actor=actor, source_id=source)
