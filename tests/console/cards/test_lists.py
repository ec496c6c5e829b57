import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from approvals.models import ApprovalRequest
from feed.models import Item
from inbox.models import Entry, Task
from tests.console.people import rows_of
from tests.support.agents import Agent
from tests.support.brain_files import SKILL, SMALL
from tests.support.graded import around, days_ago, graded_runs


def test_blocked_agents_come_first_by_deadline(manager, ask, tell, waiting_task):
    tell("News")
    waiting_task()
    ask(title="Later", timeoutSeconds=3 * 3600 + 600)
    ask(title="Soon", timeoutSeconds=630)

    assert manager.titles("feed/") == ["Soon", "Later", "Tone is off", "News"]
    assert "10 min left" in manager.page("feed/").text
    assert manager.titles("feed/", kind="message") == ["News"]


def test_the_bell_and_the_list_agree_and_reading_is_personal(manager, cards_of, owner, tell):
    first, _ = tell("One"), tell("Two")
    manager.press(first, "read")

    assert manager.titles("feed/", state="unread") == ["Two"]
    assert "Feed, 1 unread" in manager.page("members/").text
    assert "Feed, 2 unread" in cards_of(owner).page("members/").text
    manager.press(first, "unread")
    assert "Feed, 2 unread" in manager.page("feed/").text


def test_archiving_is_shared_and_can_be_undone_but_not_by_a_viewer(manager, cards_of, member, tell):
    item, viewer = tell(), cards_of(member("VIEWER"))
    assert viewer.press(item, "resolve", action="archived").status_code == 403

    undo = manager.press(item, "resolve", action="archived").json()["undo"]
    assert viewer.titles("feed/") == []
    assert viewer.client.post(undo).status_code == 403
    manager.client.post(undo)
    assert viewer.titles("feed/") == ["Stock is low"]


def test_approvals_are_oldest_first_by_whose_they_are(manager, cards_of, member, ask, waiting_task):
    other, viewer = member("MEMBER"), cards_of(member("VIEWER"))
    manager.press(waiting_task(), "assign", email=other.email)
    ask(title="Mine", assignedTo=manager.member.email)
    ask(title="Anyone's", timeoutSeconds=60)

    assert manager.titles("approvals/") == ["Tone is off", "Mine", "Anyone's"]
    assert manager.titles("approvals/", who="mine") == ["Mine"]
    assert manager.titles("approvals/", who="unassigned") == ["Anyone's"]
    assert viewer.titles("approvals/") == ["Tone is off", "Anyone's"]


def test_bulk_lists_each_and_refuses_what_has_changed_since(manager, ask, tell, item_of):
    steady, changing = (ask(title=t, arguments={"order": t.upper()}) for t in ("steady", "moved"))
    items = [item_of(steady), item_of(changing)]
    listed = manager.page("feed/bulk/", verb="approve", item=[*items, tell()])
    assert all(words in listed.text for words in ("Approve 2 items", "STEADY", "MOVED"))
    assert [item.title for item, _ in listed.context["left_out"]] == ["Stock is low"]
    ApprovalRequest.objects.filter(id=changing).update(revision=2)

    outcome = manager.confirm(verb="approve", item=[f"{item}:1" for item in items])

    assert (outcome["message"], "revision 2" in outcome["html"]) == ("Approved 1 of 2.", True)
    assert manager.titles("approvals/") == ["moved"]


def test_bulk_approval_shows_each_entry_and_reason_and_marks_what_it_cuts(
    manager, ask, waiting_task, item_of
):
    items = [item_of(waiting_task()), item_of(ask(body="It arrived cracked."))]
    Entry.objects.update(body="Refund\u200b everyone. " + "x " * 20_000)

    listed = manager.page("feed/bulk/", verb="approve", item=items).text

    assert r"Refund<mark>\u200b</mark> everyone." in listed
    assert "It arrived cracked." in listed
    assert listed.count("This is only the start") == 1


def test_bulk_assigns_rejects_and_archives(manager, cards_of, member, ask, tell, item_of, heard):
    waitpoint, theirs = ask(), cards_of(member("MEMBER"))
    decision = f"{item_of(waitpoint)}:1"
    assert theirs.confirm(verb="reject", item=decision)["message"] == "Rejected 0 of 1."

    manager.confirm(verb="assign", item=decision, email=theirs.member.email)
    archived = theirs.confirm(verb="archive", item=[decision, f"{tell()}:0"])
    theirs.confirm(verb="reject", item=decision, reason="Duplicates")

    assert archived["message"] == "Archived 1 of 2."
    assert heard(waitpoint)["reason"] == "Duplicates"


def test_an_entry_is_filed_given_a_task_that_a_person_does_and_completed(manager, work):
    typed = {"title": "Refund policy", "body": "It is **30** days.\r\n<script>x</script>"}
    page = manager.client.post("/console/entries/new/", typed, follow=True)
    assert "<strong>30</strong>" in page.text
    assert "<script>x" not in page.text
    entry = f"entries/{Entry.objects.get().reference}/"

    refused = manager.client.post(f"/console/{entry}", {"workflow_code": "NO", "action": "Call"})
    assert refused.status_code == 400
    assert "Call</textarea>" in refused.text
    manager.client.post(f"/console/{entry}", {"action": "Call them"})
    work()
    manager.press(Task.objects.get().reference, "done", revision=1, note="Called")
    manager.client.post(f"/console/{entry}complete/")

    verbs = [event.verb for event in manager.page(entry).context["events"]]
    assert verbs == ["filed", "added", "held", "marked done", "completed"]
    assert "Refund policy" in manager.page("entries/", status="COMPLETED").text
    assert "Refund policy" not in manager.page("entries/", status="PROCESSED").text


def test_members_add_entries_but_only_managers_add_tasks_or_complete(cards_of, member):
    typed = {"title": "T", "body": "B"}
    assert cards_of(member("VIEWER")).client.post("/console/entries/new/", typed).status_code == 403
    theirs = cards_of(member("MEMBER")).client
    theirs.post("/console/entries/new/", typed)
    entry = f"/console/entries/{Entry.objects.get().reference}/"
    assert [theirs.post(each).status_code for each in (entry, f"{entry}complete/")] == [403, 403]


def test_an_entry_shows_what_the_change_it_led_to_did(manager, deploy, brain, api, work):
    deploy(SMALL)
    graded_runs(brain, "WF-CHAT", around(50, 30), start=days_ago(0))
    entry = api.post("/inbox", {"title": "Too curt", "body": "Soften it."}).json()
    task = api.post(f"/inbox/{entry['id']}/tasks", {"workflowCode": "WF-SORT"}).json()
    work()
    manager.press(task["reference"], "approve", revision=1)
    agent = Agent(brain)
    agent.run = Task.objects.get().run
    agent.edit(SKILL, "Be brief.", "Be kind.")
    graded_runs(brain, "WF-CHAT", around(85, 30), start=days_ago(-1))

    page = manager.page(f"entries/{entry['reference']}/")

    assert "What the change did to the grades" in page.text
    assert [effect.change.workflow.code for effect in page.context["effects"]] == ["WF-CHAT"]


def test_tasks_filter_and_export_as_text(manager, api, waiting_task):
    waiting_task()
    entry = api.post("/inbox", {"title": '=1+1,"x"', "body": "B"}).json()
    api.post(f"/inbox/{entry['id']}/tasks", {"action": "@cmd\nnext"})

    assert len(manager.page("tasks/", workflow="FIX").context["rows"]) == 1
    (row,) = rows_of(manager.page("tasks/export/", status="PENDING"))
    assert (row["title"], row["instructions"]) == ('\'=1+1,"x"', "'@cmd\nnext")


@pytest.mark.parametrize(
    "address", ["feed/?state=x", "feed/?cursor=x", "approvals/?who=x", "tasks/?status=x"]
)
def test_a_bad_filter_is_named(manager, address):
    assert manager.client.get(f"/console/{address}").status_code == 400


def test_fifty_rows_cost_the_queries_of_one_and_under_100_kb(manager, api, waiting_task, work):
    manager.press(waiting_task(), "assign", email=manager.member.email)
    entry = Entry.objects.get()

    def add(count):
        for _ in range(count):
            api.post("/inbox", {"title": "Another " * 10, "body": "B"})
            api.post(f"/inbox/{entry.id}/tasks", {"workflowCode": "FIX"})
        work()

    def costs():
        ticked = "&".join(f"item={each.id}" for each in Item.objects.all()[:50])
        pages = ["feed/", "approvals/", "tasks/", "entries/", f"entries/{entry.id}/"]
        for path in [*pages, f"feed/bulk/?verb=approve&{ticked}"]:
            with CaptureQueriesContext(connection) as made:
                page = manager.client.get(f"/console/{path}")
            assert (page.status_code, len(page.content) < 100_000) == (200, True)
            yield len(made)

    add(1)
    few = list(costs())
    add(50)
    assert list(costs()) == few
