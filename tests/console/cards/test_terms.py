"""A card says what a request needs and how far it has got, alone or among others."""

import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from approvals.models import ApprovalRequest
from engine.restoring import hold_restored_work
from feed.models import Item
from inbox.models import Task
from tests.support.declarations import tool, with_manifests
from tests.support.runs import start
from tests.support.tenants import workflow

FROM_A_BACKUP = "This came from a backup, and may already have happened."


@pytest.fixture
def approved(manager, ask, item_of):
    def approve(**fields):
        waitpoint = ask(**fields)
        manager.press(item_of(waitpoint), "approve", revision=1)
        return waitpoint

    return approve


@pytest.fixture
def collect(api):
    def claim(waitpoint, **outcome):
        api.post(f"/waitpoints/{waitpoint}/claim", {"claimant": "one"})
        if outcome:
            api.post(f"/waitpoints/{waitpoint}/outcome", outcome)

    return claim


def run_out(*waitpoints):
    past = timezone.now() - timedelta(seconds=1)
    ApprovalRequest.objects.filter(id__in=waitpoints).update(expires_at=past)


def outcomes(cards):
    rows = cards.page("feed/", state="resolved").context["rows"]
    return {row.item.title: row.outcome.summary for row in rows}


def test_a_card_names_the_role_and_offers_only_members_who_hold_it(
    manager, member, owner, ask, item_of
):
    admin, item = member("ADMIN"), item_of(ask(role="ADMIN"))

    card = manager.page(f"cards/{item}/")
    listed = manager.page("feed/bulk/", verb="assign", item=[item, item_of(ask())])

    assert "Deciding this needs the role of admin or above." in card.text
    assert 'id="decision"' not in card.text
    assert set(card.context["card"].assignees) == set(listed.context["assignees"]) == {admin, owner}


def test_a_card_counts_the_people_that_the_organisation_requires(
    manager, ask, waiting_task, item_of
):
    credential = item_of(ask("escalations", type="CREDENTIAL", credential="STRIPE_KEY"))

    assert "Needs 2 people" in manager.read(waiting_task(approvers=2))
    assert "Needs 2 people" in manager.read(credential)
    assert "Role: manager or above" in manager.read(credential)


def test_the_second_approver_reads_who_signed_and_their_note(
    manager, cards_of, owner, ask, item_of
):
    item = item_of(ask(approvers=2))

    answer = manager.press(item, "approve", revision=1, note="Checked the receipt").json()

    assert answer["message"] == "Signed. Someone else must approve it too."
    assert f"{manager.member.email}:</span> Checked the receipt" in cards_of(owner).read(item)


def test_an_edit_is_saved_without_approving(manager, waiting_task):
    task = waiting_task()
    edit = {manager.fields(task)["action"]: "Soften it a lot"}

    assert manager.press(task, "edit", revision=1, **edit).status_code == 200

    assert Task.objects.values_list("status", "action").get() == (
        "AWAITING_APPROVAL",
        "Soften it a lot",
    )
    stale = {manager.fields(task)["action"]: "Harden it"}
    assert manager.press(task, "edit", revision=1, **stale).status_code == 409


@pytest.mark.parametrize(("button", "status"), [("edit", "PENDING"), ("approve", "APPROVED")])
def test_a_converted_edit_is_shown_before_it_is_approved(
    button, status, manager, deploy, api, work, service
):
    day, where = {"name": "day", "type": "date"}, {"path": service.url}
    booking = {"variable": "x", "tool": "book", "parameters": {"day": "2027-01-05"}}
    book = tool("book", day, api=where, requires_approval=True)
    deploy(with_manifests(workflow("BOOK", input_tools=[booking]) | book))
    start(api, "BOOK")
    work()
    item = Item.objects.get().id
    typed = {manager.fields(item)["day"]: "03/04/2027", "revision": 1}
    assert "would be sent as" in manager.press(item, "approve", **typed).json()["error"]

    preview = manager.press(item, "preview", **typed).json()["html"]
    manager.press(item, button, previewed=re.search('value="(.+?)"', preview)[1], **typed)

    assert "2027-04-03" in preview
    request = ApprovalRequest.objects.get()
    assert (request.status, request.arguments) == (status, {"day": "2027-04-03"})


def test_an_approval_can_be_rejected_until_it_is_collected_or_lapses(
    manager, approved, collect, item_of, heard
):
    waitpoints = regretted, collected, lapsed = approved(), approved(), approved()
    collect(collected)
    run_out(lapsed)

    offered = ["/reject/" in manager.read(item_of(each)) for each in waitpoints]
    manager.press(item_of(regretted), "reject", revision=1, reason="Wrong order")

    assert offered == [True, False, False]
    assert heard(regretted)["status"] == "REJECTED"
    assert "Lapsed. It was approved, but" in manager.read(item_of(lapsed))


def test_an_approval_with_a_note_lapses_like_any_other(manager, ask, item_of):
    item = item_of(waitpoint := ask())
    manager.press(item, "approve", revision=1, note="Only today")
    run_out(waitpoint)
    assert len(manager.titles("feed/")) == 1

    assert "Lapsed. It was approved, but" in manager.read(item)
    manager.press(item, "resolve", action="archived")
    assert list(outcomes(manager).values()) == ["Lapsed"]


def test_bulk_marks_the_arguments_that_a_person_changed(manager, ask, item_of):
    items = [item_of(ask(arguments={"amount": 40}, editable=True)) for _ in range(2)]
    manager.press(items[0], "edit", revision=1, **{manager.fields(items[0])["amount"]: "25"})

    listed = manager.page("feed/bulk/", verb="approve", item=items).text

    assert listed.count("A person changed what the agent asked for") == 1


def test_whatever_came_from_a_backup_says_so(manager, approved, waiting_task, deploy, api):
    approved()
    waiting_task(files=workflow("PAY"))
    start(api, "PAY")
    hold_restored_work()
    items = list(Item.objects.values_list("id", flat=True))

    assert [FROM_A_BACKUP in manager.read(item) for item in items] == [True] * 3
    assert manager.page("feed/bulk/", verb="approve", item=items).text.count(FROM_A_BACKUP) == 3


def test_bulk_tells_what_it_approved_from_what_it_only_signed(manager, ask, item_of):
    items = [f"{item_of(ask(approvers=people))}:1" for people in (2, 1, 2)]

    assert manager.confirm(verb="approve", item=items)["message"] == (
        "Approved 1 of 3. Signed 2 of 3, which someone else must approve too."
    )


@pytest.mark.parametrize("verb", ["approve", "reject", "assign"])
def test_bulk_shows_the_arguments_and_where_they_are(verb, manager, ask, item_of, brain):
    items = [item_of(ask(arguments={"amount": amount})) for amount in (40, 9000)]

    listed = manager.page("feed/bulk/", verb=verb, item=items).text

    assert all(f">{words}<" in listed for words in ("40", "9000", brain.name))
    assert f"2 items in {brain.organisation.name}?" in listed


def test_nobody_is_unassigned_unless_that_is_chosen(manager, ask, item_of, owner):
    item = item_of(ask(assignedTo=owner.email))
    listed = manager.page("feed/bulk/", verb="assign", item=item).text

    assert '<option value="" selected>Choose a member' in listed
    assert manager.confirm(verb="assign", item=f"{item}:1", email="")["field"] == "email"
    assert manager.press(item, "assign", email="").status_code == 400
    assert ApprovalRequest.objects.get().assignee == owner
    done = manager.confirm(verb="assign", item=f"{item}:1", email="nobody")
    assert (done["message"], ApprovalRequest.objects.get().assignee) == ("Unassigned 1 of 1.", None)


def test_what_came_back_is_put_away_like_news(manager, ask, approved, collect, item_of, api_as):
    expired, lapsed, failed = ask(), approved(), approved()
    run_out(expired, lapsed)
    collect(failed, ok=False)
    items = [item_of(each) for each in (expired, lapsed, failed)]
    assert len(manager.titles("feed/")) == 3

    manager.client.post(manager.press(items[0], "resolve", action="archived").json()["undo"])
    assert len(manager.page("feed/bulk/", verb="archive", item=items).context["lines"]) == 3
    archived = manager.confirm(verb="archive", item=[f"{item}:1" for item in items[:2]])
    api_as(manager.member).post("/api/v1/inbox/bulk", {"ids": items[2:], "state": "resolved"})

    assert (archived["message"], manager.titles("feed/")) == ("Archived 2 of 2.", [])
    assert sorted(outcomes(manager).values()) == ["Approved, failed", "Expired", "Lapsed"]


def test_each_row_under_done_shows_its_outcome_at_no_cost(
    manager, ask, tell, approved, collect, waiting_task, item_of, work
):
    def queries():
        with CaptureQueriesContext(connection) as made:
            manager.client.get("/console/feed/?state=resolved", headers={"HX-Request": "true"})
        return len(made)

    manager.press(waiting_task(), "approve", revision=1)
    work()
    for_one = queries()
    approved(title="Waiting")
    collect(approved(title="Taken"))
    collect(approved(title="Paid"), ok=True)
    manager.press(item_of(ask(title="Refused")), "reject", revision=1, reason="No")
    manager.press(tell("News"), "resolve", action="archived")

    assert outcomes(manager) == {
        "Tone is off": "Completed",
        "Waiting": "Approved, not collected",
        "Taken": "Approved, collected",
        "Paid": "Approved, done",
        "Refused": "Rejected",
        "News": "Archived",
    }
    assert queries() == for_one
