import pytest

from inbox.models import Entry
from tests.support.inbox import Inbox
from tests.support.tenants import workflow


def test_an_entry_is_filed_processed_with_a_pending_task_for_each_trigger(inbox, api):
    entry = inbox.file(routingType="AUTO", source="eval-7")

    assert (entry["status"], entry["depth"], entry["source"]) == ("PROCESSED", 1, "eval-7")
    [task] = entry["tasks"]
    assert (task["status"], task["workflowCode"], task["action"]) == ("PENDING", "WF-AUTO", None)
    assert api.get(f"/inbox/{entry['reference']}").json() == entry


def test_an_entry_stays_processed_after_its_tasks_complete(inbox, api, work):
    entry = inbox.file(routingType="AUTO")
    work()

    entry = api.get(f"/inbox/{entry['id']}").json()
    assert entry["status"] == "PROCESSED"
    assert [(t["status"], t["response"]) for t in entry["tasks"]] == [
        ("COMPLETED", "Saw Slow reply")
    ]


def test_an_entry_filed_as_processed_triggers_nothing(inbox):
    assert inbox.file(routingType="AUTO", status="PROCESSED")["tasks"] == []


@pytest.mark.parametrize(
    ("mode", "routing_type", "triggered"),
    [
        ("off", None, ["ANY"]),
        ("off", "SKILL", ["ANY", "EXACT"]),
        ("off", "skill", ["ANY"]),
        ("low", "SKILL", ["ANY", "EXACT", "LOW"]),
        ("medium", "TOOL", ["ANY", "EXACT"]),
        ("high", "SKILL", ["ANY", "EXACT", "HIGH", "LOW"]),
    ],
)
def test_triggers_match_the_routing_type_and_the_learning_mode(
    api, deploy, work, mode, routing_type, triggered
):
    deploy(
        workflow("ANY", type="TRIGGERED", trigger="inbox:*")
        | workflow("EXACT", type="TRIGGERED", trigger=["inbox:SKILL", "inbox:TOOL"])
        | workflow("LOW", type="TRIGGERED", trigger="inbox:SKILL:low")
        | workflow("HIGH", type="TRIGGERED", trigger="inbox:*:high")
        | workflow("MANUAL", type="RUNNABLE"),
        learning_mode=mode,
    )
    entry = Inbox(api, work).file(routingType=routing_type)
    assert sorted(task["workflowCode"] for task in entry["tasks"]) == triggered


def test_the_list_is_newest_first_without_bodies_and_filters(inbox, api):
    first, second = inbox.file(), inbox.file(routingType="EVAL")
    api.patch(f"/inbox/{first['id']}", {"status": "COMPLETED"})

    def listed(**query):
        return [row["id"] for row in api.get("/inbox", query).json()]

    assert listed() == [second["id"], first["id"]]
    assert "body" not in api.get("/inbox").json()[0]
    assert listed(status="COMPLETED") == [first["id"]]
    assert (
        listed(routing_type="EVAL") == listed(created_since=second["createdAt"]) == [second["id"]]
    )


@pytest.mark.parametrize(
    ("status", "answer"),
    [("COMPLETED", 200), ("PROCESSED", 409), ("PENDING", 409), ("APPLIED", 409), ("", 409)],
)
def test_a_completed_entry_never_moves_again(inbox, api, status, answer):
    path = f"/inbox/{inbox.file()['id']}"
    api.patch(path, {"status": "COMPLETED"})

    assert api.patch(path, {"status": status, "body": "new"}).status_code == answer
    entry = Entry.objects.get()
    assert (entry.status, entry.body) == ("COMPLETED", "new" if answer == 200 else "the delay")


def test_completing_an_entry_leaves_its_tasks_waiting(inbox, api):
    task = inbox.waiting_task()
    entry = api.patch(f"/inbox/{task['entryId']}", {"status": "COMPLETED"}).json()
    assert entry["tasks"] == [task]


@pytest.mark.parametrize("change", [{}, {"title": "New"}, {"source": "x"}])
def test_a_patch_needs_a_field_that_can_change(inbox, api, change):
    assert api.patch(f"/inbox/{inbox.file()['id']}", change).status_code == 400


def test_the_plus_of_a_time_offset_need_not_be_escaped(api):
    api.post("/inbox", {"title": "Late", "body": "b"})
    for since, count in (("2020-07-01T00:00:00.5+12:00", 1), ("2999-07-01T00:00:00+00:00", 0)):
        assert len(api.get(f"/inbox?created_since={since}").json()) == count
