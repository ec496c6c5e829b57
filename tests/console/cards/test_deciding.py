from functools import reduce
from operator import or_

import pytest

from accounts.models import Event
from approvals.models import ApprovalRequest
from feed.models import Item, Read
from inbox.models import Task
from tests.support.agents import Agent
from tests.support.brain_files import CHAT, SMALL
from tests.support.graded import around, days_ago, graded_runs
from tests.support.tenants import workflow
from workflows.queries.releases import live_definition


def test_a_tasks_card_shows_what_will_run_and_then_what_happened(manager, waiting_task, work):
    task = waiting_task("Did: {{task.action}} ({{task.expertOpinion}})", tools=["list_users"])
    card = manager.read(task)
    assert all(words in card for words in ("Too curt.", "Soften it", "FIX", "list_users"))

    edit = {manager.fields(task)["action"]: "Soften it\r\na lot"}
    assert manager.press(task, "approve", revision=1, note="Agreed", **edit).json()["moves_on"]
    assert "The run is queued" in manager.read(task)
    work()

    assert Task.objects.get().response.strip() == "Did: Soften it\na lot (Agreed)"
    assert "Completed." in manager.read(task)


def test_a_decision_must_carry_the_revision_that_was_read(manager, waiting_task, api):
    task = waiting_task()
    api.patch(f"/inbox/{Task.objects.get().entry_id}", {"body": "Refund everyone."})

    for button in ("approve", "reject"):
        assert manager.press(task, button).status_code == 400
        assert "revision 2" in manager.press(task, button, revision=1).json()["error"]
    assert Task.objects.get().status == "AWAITING_APPROVAL"


def test_whoever_decides_second_is_told_who_came_first(manager, cards_of, owner, waiting_task):
    task = waiting_task()
    manager.press(task, "reject", revision=1, reason="Not now")

    refusal = cards_of(owner).press(task, "approve", revision=1)

    assert refusal.status_code == 409
    assert manager.member.email in refusal.json()["error"]
    assert "Not now" in manager.read(task)


def test_members_decide_only_their_own_and_viewers_nothing(manager, cards_of, member, waiting_task):
    task = waiting_task()
    theirs, viewer = cards_of(member("MEMBER")), cards_of(member("VIEWER"))
    for someone in (theirs, viewer):
        assert 'id="decision"' not in someone.read(task)
        for button in ("approve", "edit", "reject", "assign", "cancel", "done", "retry"):
            assert someone.press(task, button, revision=1, email="nobody").status_code == 403

    manager.press(task, "assign", email=theirs.member.email)

    assert "Soften it" in viewer.read(task)
    assert theirs.press(task, "approve", revision=1).status_code == 200


def test_another_organisation_finds_no_card(cards_of, member, other_brain, waiting_task, item_of):
    task = waiting_task()
    outsider = cards_of(member("OWNER", of=other_brain.organisation))
    for name in (task, item_of(task)):
        for page in ("cards/{}/", "cards/{}/text/", "feed/{}/", "approvals/{}/", "tasks/{}/"):
            assert outsider.client.get(f"/console/{page.format(name)}").status_code == 404
        assert outsider.press(name, "approve", revision=1).status_code == 404
    assert outsider.confirm(verb="approve", item=f"{item_of(task)}:1")["message"].endswith(
        "0 of 1."
    )


def test_a_link_leads_into_the_right_one_of_my_organisations(
    cards_of, member, other_brain, owner, api_of
):
    member("MANAGER", owner.email, of=other_brain.organisation)
    item = api_of(other_brain).post("/messages", {"title": "From the other side"}).json()["id"]
    assert cards_of(owner).titles(f"feed/{item}/") == ["From the other side"]


def test_no_get_or_head_changes_anything(manager, client, ask, item_of):
    item = item_of(ask())
    events = Event.objects.count()
    buttons = ("approve", "edit", "reject", "assign", "act", "resolve", "reopen", "read", "unread")
    for visitor in (manager.client, client):
        for path in (f"feed/{item}", *(f"cards/{item}/{button}" for button in buttons)):
            visitor.get(f"/console/{path}/", {"revision": 1})
            visitor.head(f"/console/{path}/", {"revision": 1})
        visitor.get("/console/feed/bulk/", {"verb": "approve", "item": item})

    assert ApprovalRequest.objects.get().is_pending
    assert (Event.objects.count(), Read.objects.count()) == (events, 0)


def test_the_first_of_two_approvers_is_told_that_another_is_needed(manager, ask, item_of, heard):
    waitpoint = ask(approvers=2)
    manager.press(item_of(waitpoint), "approve", revision=1)
    assert "Someone else must approve it too" in manager.read(item_of(waitpoint))
    assert heard(waitpoint)["status"] == "PENDING"


def test_a_card_follows_an_approval_through_and_claims_no_more(manager, ask, item_of, api):
    waitpoint = ask()
    item = item_of(waitpoint)
    manager.press(item, "approve", revision=1)
    assert "Approved, not collected" in manager.read(item)
    api.post(f"/waitpoints/{waitpoint}/claim", {"claimant": "one"})
    assert "has not said how it went" in manager.read(item)
    api.post(f"/waitpoints/{waitpoint}/outcome", {"ok": False, "detail": "Card declined"})
    assert "Card declined" in manager.read(item)


def test_a_card_gives_the_track_record_of_its_tool(manager, ask, item_of):
    manager.press(item_of(ask(tool="refund")), "approve", revision=1)
    manager.press(item_of(ask(tool="refund")), "reject", revision=1, reason="No")
    card = manager.read(item_of(ask(tool="refund")))
    assert "<b>1</b> approved" in card
    assert "<b>1</b> rejected" in card


def test_an_answer_reaches_the_agent_that_asked(manager, ask, item_of, heard):
    question = ask("escalations", type="QUESTION")
    manager.press(item_of(question), "approve", revision=1, note="The blue one")
    assert heard(question)["resolution"] == "The blue one"


def test_a_credential_card_says_why_the_owner_cannot_approve(cards_of, owner, ask, item_of):
    item = item_of(ask("escalations", type="CREDENTIAL", credential="STRIPE_KEY"))
    assert "the credential is at level 4" in cards_of(owner).read(item)
    assert "/approve/" not in cards_of(owner).read(item)
    assert cards_of(owner).press(item, "approve", revision=1).status_code == 403


def test_a_proposal_is_shown_as_a_diff_and_applied(manager, deploy, brain):
    deploy(SMALL)
    Agent(brain).edit(CHAT, "max-turns: 5", "max-turns: 50")
    item = Item.objects.get().id
    assert "<ins>max-turns: 50</ins>" in manager.read(item)

    manager.press(item, "approve", revision=1)

    assert live_definition(brain).workflows["WF-CHAT"].max_turns == 50


def test_a_regressions_card_rolls_the_change_back(manager, deploy, brain, work, cards_of, member):
    deploy(workflow("WF", "Be warm."))
    graded_runs(brain, "WF", around(80, 70), start=days_ago(1))
    deploy(workflow("WF", "Be curt.", version=2))
    graded_runs(brain, "WF", around(50, 30), start=days_ago(0))
    work()
    item = Item.objects.get().id
    assert "<ins>Be curt.</ins>" in manager.read(item)
    assert 'value="roll_back"' in manager.read(item)
    assert 'value="roll_back"' not in cards_of(member("MEMBER")).read(item)

    manager.press(item, "act", action="roll_back")

    assert live_definition(brain).workflows["WF"].body.strip() == "Be warm."
    assert "Rolled back by" in manager.read(item)


def test_a_drop_alert_shows_every_file_that_rolling_back_would_touch(manager, deploy, brain, work):
    def five(body, version):
        files = [workflow(code, f"{body} {code}", version=version) for code in ("A", "B", "C", "D")]
        return reduce(or_, files, workflow("WF", f"{body} WF", version=version))

    deploy(five("Warm", 1))
    graded_runs(brain, "WF", around(80, 70), start=days_ago(1))
    deploy(five("Curt", 2))
    graded_runs(brain, "WF", around(50, 30), start=days_ago(0))
    work()
    item = Item.objects.get()

    card = manager.read(item.id)

    assert item.payload["files"] == sorted(five("Curt", 2))
    assert (card.count("<ins>Curt"), "Roll back 5 files" in card) == (5, True)
    assert f"{brain.organisation.name} / {brain.name}" in card


@pytest.mark.parametrize(
    ("action", "outcome"),
    [("answer", "It is painted."), ("take_over", "Open the new task"), ("dismiss", "Ended by")],
)
def test_a_parked_run_is_answered_taken_over_or_dismissed(
    action, outcome, manager, deploy, api, work
):
    asking = {"variable": "answer", "tool": "ask_human", "parameters": {"question": "Which?"}}
    deploy(workflow("ASK", "It is painted.", input_tools=[asking]))
    api.post("/workflows/ASK/run/async", {})
    work()
    item = Item.objects.get().id
    assert manager.press(item, "resolve", action="archived").status_code == 409

    manager.press(item, "act", action=action, input="Blue")
    work()

    assert outcome in manager.read(item)


def test_retrying_one_of_several_failures_says_how_many_are_left(manager, deploy, api, work):
    deploy(workflow("WF", input_tools=[{"variable": "x", "tool": "get_inbox_entry"}]))
    for _ in range(2):
        api.post("/workflows/WF/run/async", {})
    work()
    item = Item.objects.get().id

    assert "1 still to retry" in manager.press(item, "act", action="retry").text
    assert 'value="retry"' in manager.read(item)


def test_a_failed_task_is_retried_as_a_new_one(manager, waiting_task, work):
    failing = {"variable": "x", "tool": "get_inbox_entry", "parameters": {}}
    task = waiting_task(input_tools=[failing])
    manager.press(task, "approve", revision=1)
    work()
    assert "It failed" in manager.read(task)
    failure = Item.objects.get(kind="failed_run").id
    assert 'value="retry"' in manager.read(failure)

    manager.press(task, "retry")

    assert f"Retried as {Task.objects.get(retry_of__isnull=False).reference}" in manager.read(task)
    assert 'value="retry"' not in manager.read(failure)


def test_retry_is_offered_only_to_those_who_may_start_the_run(
    manager, cards_of, member, deploy, api, work
):
    failing = {"variable": "x", "tool": "get_inbox_entry", "parameters": {}}
    deploy(workflow("READ", input_tools=[failing]))
    api.post("/workflows/READ/run/async", {})
    work()
    item = Item.objects.get()

    assert 'value="retry"' in manager.read(item.id)
    assert "A manager can retry this" in cards_of(member("MEMBER")).read(item.id)


def test_cancelling_a_running_task_stops_its_run(manager, waiting_task):
    task = waiting_task()
    manager.press(task, "approve", revision=1)
    manager.press(task, "cancel", reason="Wrong customer")
    assert Task.objects.values_list("status", "run__cancelled").get() == ("CANCELLED", True)


def test_a_plain_form_is_sent_back_to_its_page_with_the_news(manager, waiting_task):
    task = waiting_task()
    page = manager.client.post(
        f"/console/cards/{task}/approve/",
        {"revision": 7},
        headers={"Referer": f"http://testserver/console/tasks/{task}/"},
        follow=True,
    )
    assert "Read it again before you decide" in page.text
