"""Listing, reading and resolving."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.actor import Actor
from approvals.models import ApprovalRequest
from core.errors import Conflict
from engine.feed.triage import reopen
from engine.members import deactivate_member
from feed.queries.items import Order, list_items
from tests.support.feeds import refusal


def test_the_list_is_newest_first_and_leaves_bodies_to_the_detail(manager, tell, organisation):
    tell("First")
    item = tell("Second", body="**Four** left", priority="urgent")

    page = manager.get("inbox").json()

    assert [row["title"] for row in page["rows"]] == ["Second", "First"]
    assert (page["count"], page["unread_count"], page["next_cursor"]) == (2, 2, None)
    row, card = page["rows"][0], manager.card(item)
    assert (row["kind"], row["state"], row["priority"]) == ("message", "unread", "urgent")
    assert row["workspace_id"] == str(organisation.id)
    assert card.keys() - row.keys() == {"body_md", "payload"}
    assert card["body_md"] == "**Four** left"


def test_pages_cover_every_audience_once_even_as_news_arrives(manager, tell):
    addresses = [{}, {"role": "MANAGER"}, {"assignedTo": manager.email}]
    sent = [tell(**addresses[number % 3]) for number in range(7)]
    manager.mark(sent[3], "resolved")

    first = manager.get("inbox", limit=4).json()
    tell("Late")
    second = manager.get("inbox", limit=4, cursor=first["next_cursor"]).json()

    assert [row["id"] for row in first["rows"] + second["rows"]] == sent[::-1]
    assert second["next_cursor"] is None


def test_the_list_filters_by_state_and_kind(manager, tell, ask):
    manager.mark(tell("Read"), "read")
    manager.mark(tell("Resolved"), "resolved")
    ask(title="Unread")

    assert manager.titles(state="unread") == manager.titles(kind="waitpoint") == ["Unread"]
    assert manager.titles(state="read") == ["Read"]
    assert manager.titles(state="resolved") == ["Resolved"]
    assert manager.titles(state="active") == ["Unread", "Read"]
    assert manager.titles(state="active", kind="message") == ["Read"]


@pytest.mark.parametrize(
    "query", [{"state": "new"}, {"kind": "\0"}, {"limit": "0"}, {"limit": "x"}, {"cursor": "1_2"}]
)
def test_a_bad_filter_is_refused_by_name(manager, query):
    assert refusal(manager.get("inbox", **query), 400).startswith(*query)


def test_the_console_puts_blocked_agents_first_by_deadline(manager, ask, tell, waiting_task):
    tell("Old news")
    tell("Urgent news", priority="urgent")
    tell("New news")
    waiting_task()
    ask(title="Next week")
    ask(title="In a minute", timeoutSeconds=60)

    rows = list_items(member=manager.member, state="active", order=Order.URGENT).rows

    assert [row.title for row in rows] == [
        *("In a minute", "Next week", "Tone is off", "Urgent news", "New news", "Old news")
    ]


def test_reading_is_personal_and_resolving_is_shared(manager, colleague, tell):
    item = tell(role="MANAGER")

    assert manager.mark(item, "read").json()["read_at"]
    assert (manager.badge(), colleague.badge()) == (0, 1)
    colleague.mark(item, "read")
    manager.mark(item, "unread")
    assert (manager.card(item)["state"], colleague.card(item)["state"]) == ("unread", "read")

    colleague.mark(item, "resolved", resolved_action="archived")
    manager.mark(item, "resolved", resolved_action="later")
    manager.mark(item, "unread")

    card = manager.card(item)
    assert (card["state"], card["resolved_action"], manager.badge()) == ("resolved", "archived", 0)
    assert card["resolved_by_user_id"] == str(colleague.member.user_id)


def test_an_item_reaches_a_member_or_a_role_and_those_above(manager, feed_of, member, owner, tell):
    junior, viewer = feed_of(member("MEMBER")), feed_of(member("VIEWER"))
    tell("All")
    tell("Managers", role="manager")
    private = tell("Private", assignedTo=junior.email)

    assert viewer.titles() == ["All"]
    assert junior.titles() == ["Private", "All"]
    assert manager.titles() == feed_of(owner).titles() == ["Managers", "All"]
    assert manager.get(f"inbox/{private}").status_code == 404
    assert manager.mark(private, "resolved").status_code == 404


def test_a_viewer_reads_but_closes_nothing(feed_of, member, tell):
    viewer, item = feed_of(member("VIEWER")), tell()

    assert viewer.mark(item, "read").status_code == 200
    assert viewer.mark(item, "resolved").status_code == 403
    assert viewer.post("inbox/bulk", ids=[item], state="resolved").status_code == 403


def test_another_organisation_finds_nothing(feed_of, member, other_brain, manager, ask, api_of):
    rival, waitpoint = feed_of(member("OWNER", of=other_brain.organisation)), ask()
    item = manager.only()["id"]

    assert rival.rows() == []
    assert rival.post("inbox/bulk", ids=[item], state="read").json()["not_found"] == 1
    answers = [
        rival.get(f"inbox/{item}"),
        rival.get(f"waitpoints/{waitpoint}"),
        rival.approve(waitpoint),
        api_of(other_brain).get(f"/waitpoints/{waitpoint}"),
    ]
    assert {answer.status_code for answer in answers} == {404}


@pytest.mark.parametrize(
    ("collection", "command"), [("waitpoints", "waitpoint approve"), ("escalations", "escalation")]
)
def test_a_live_decision_cannot_be_resolved_until_its_source_is_gone(
    manager, ask, collection, command
):
    source = ask(collection)
    card = manager.only()
    assert (card["source_id"], card["source_missing"], card["blocking"]) == (source, False, True)
    assert "source_missing" not in manager.rows()[0]
    assert [action["id"] for action in card["actions"]] == ["approve", "reject"]
    assert command in refusal(manager.mark(card["id"], "resolved", resolved_action="archived"), 409)
    assert manager.act(card["id"], "answer", input="Yes").status_code == 409
    assert manager.mark(card["id"], "read").status_code == 200

    ApprovalRequest.objects.get(id=source).delete()

    assert manager.only()["source_missing"] is True
    assert manager.mark(card["id"], "resolved").json()["state"] == "resolved"


def test_bulk_resolve_skips_decisions_and_counts_what_it_cannot_find(manager, ask, tell, brain):
    ask()
    decision, message = manager.only()["id"], tell()
    ids = [decision, message, message, str(brain.id), "nonsense"]

    assert manager.post("inbox/bulk", ids=ids, state="read").json()["updated"] == 2
    assert manager.post("inbox/bulk", ids=ids, state="resolved").json() == {
        "updated": 1,
        "skipped": 1,
        "skipped_ids": [decision],
        "not_found": 2,
        "state": "resolved",
    }
    assert [row["id"] for row in manager.rows(state="active")] == [decision]


@pytest.mark.parametrize("number", [0, 501])
def test_bulk_takes_from_1_to_500_ids(manager, tell, number):
    assert "500" in refusal(manager.post("inbox/bulk", ids=[tell()] * number, state="read"), 400)
    assert manager.badge() == 1


def test_repeats_share_a_row_and_come_back_after_being_resolved(manager, tell):
    item = tell("Disk at 80%", threadKey="disk")
    tell("Something else")
    manager.mark(item, "read")
    manager.mark(item, "resolved")

    assert tell("Disk at 90%", threadKey="disk") == item

    row = manager.rows()[0]
    assert (row["title"], row["count"], row["state"]) == ("Disk at 90%", 2, "unread")
    assert (row["thread_key"], row["resolved_at"], manager.badge()) == ("disk", None, 2)


def test_a_thread_never_carries_one_members_message_to_another(manager, colleague, tell):
    tell("For one", threadKey="pay", assignedTo=manager.email)
    tell("For the other", threadKey="pay", assignedTo=colleague.email)

    assert (manager.titles(), colleague.titles()) == (["For one"], ["For the other"])


def test_an_archive_can_be_undone_but_a_decision_cannot(manager, tell, ask):
    actor = Actor.of_member(manager.member)
    manager.approve(ask())
    decision, message = manager.only()["id"], tell()
    manager.mark(message, "resolved", resolved_action="archived")

    assert reopen(actor=actor, item_id=message).state == "unread"
    assert manager.badge() == 1
    with pytest.raises(Conflict):
        reopen(actor=actor, item_id=decision)


def test_a_deactivated_members_decisions_return_to_everyone(manager, colleague, owner, ask, tell):
    tell("To all", threadKey="stock")
    tell("To one", threadKey="stock", assignedTo=colleague.email)
    ask(assignedTo=colleague.email)

    deactivate_member(actor=Actor.of_member(owner), member=colleague.member)

    assert manager.titles() == ["Refund order 7", "To all"]


def test_secrets_are_masked_in_titles_and_bodies(manager, tell, ask):
    secret = "sk-ant-" + "a1B2" * 8
    tell(f"Found {secret}", body=f"password={secret[3:]}")
    ask(title=f"Use {secret}", body=f"Bearer {secret}")

    for row in manager.rows():
        card = str(manager.card(row["id"]))
        assert "a1B2" not in card
        assert "[masked]" in card


def test_the_list_costs_the_same_queries_for_one_row_and_for_fifty(manager, tell, ask):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            manager.get("inbox")
        assert not any('"body"' in each["sql"] and "feed_item" in each["sql"] for each in captured)
        return len(captured)

    tell()
    for_one = queries()
    for _ in range(25):
        tell()
        ask()

    assert queries() == for_one


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL plans by the table's size")
@pytest.mark.parametrize("kind", ["", "message"])
@pytest.mark.parametrize(("order", "state"), [(Order.NEWEST, "all"), (Order.URGENT, "unread")])
def test_every_page_is_read_from_an_index_in_order(manager, tell, kind, order, state):
    tell()
    with CaptureQueriesContext(connection) as captured:
        list_items(member=manager.member, state=state, kind=kind, order=order)

    for query in captured.captured_queries[1:]:
        with connection.cursor() as cursor:
            plan = str(cursor.execute(f"EXPLAIN QUERY PLAN {query['sql']}").fetchall())
        assert ("status=? AND kind=?" if kind else "audience=? AND status=?") in plan
        assert "TEMP B-TREE" not in plan


def test_a_member_of_two_organisations_names_one_in_the_query_or_the_body(
    manager, member, other_brain, organisation, tell
):
    member("VIEWER", manager.email, of=other_brain.organisation)
    item, named = tell(), {"workspace_id": str(organisation.id)}

    assert "workspace_id" in refusal(manager.mark(item, "read"), 400)
    assert manager.mark(item, "read", **named).json()["state"] == "read"
    assert manager.get("inbox", state="read", **named).json()["count"] == 1


def test_an_item_leaves_out_the_fields_that_it_has_no_use_for(manager, tell, ask):
    optional = {"thread_key", "attention_class", "actions"}
    tell("Plain")
    tell("Threaded", threadKey="disk")
    ask(title="Decide")

    rows = manager.rows()

    for shown in (rows, [manager.card(row["id"]) for row in rows]):
        assert {each["title"]: optional & each.keys() for each in shown} == {
            "Plain": set(),
            "Threaded": {"thread_key"},
            "Decide": {"attention_class", "actions"},
        }
