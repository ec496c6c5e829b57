import csv
import io
import re

import pytest

from accounts.actor import Actor
from accounts.models import Event
from accounts.operations.members import update_member
from engine.members import deactivate_member
from inbox.models import Entry
from tests.support.inbox import Inbox, body_of

AWKWARD = 'a, "b"\nc\rd'


def rows(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def test_creating_an_entry_confirms_its_reference_depth_and_tasks(inbox):
    output = inbox.output("create_inbox_entry", title="T", body="B", routing_type="AUTO")
    reference = Entry.objects.get().reference
    assert re.fullmatch(f".*'{reference}'.*Depth: 1. 1 triggered task.*", output)


def test_the_lists_are_csv_with_the_documented_headers_and_one_record_a_row(inbox):
    entry = inbox.file(title=AWKWARD, routingType="EVAL")
    task = inbox.add_task(entry, workflowCode="WF-FIX", action=AWKWARD)
    inbox.file(routingType="OTHER")

    header, row = rows(inbox.output("list_inbox_entries", routing_type="EVAL", status=""))
    assert ",".join(header) == "Reference,Date,Source,Title,Status,RoutingType,CreatedAt"
    assert (row[0], *row[3:6]) == (entry["reference"], AWKWARD, "PROCESSED", "EVAL")

    header, row = rows(inbox.output("list_inbox_tasks", inbox_entry_reference=entry["reference"]))
    assert ",".join(header) == "Reference,Status,WorkflowCode,Action,Response,CreatedAt,UpdatedAt"
    assert row[:5] == [task["reference"], "PENDING", "WF-FIX", AWKWARD, ""]


def test_a_long_list_is_capped_and_says_so(inbox, brain):
    Entry.objects.bulk_create(Entry(brain=brain, title="t", body="b") for _ in range(201))
    table, note = inbox.output("list_inbox_entries").split("\n\n")
    assert (len(rows(table)), "capped" in note) == (201, True)


def test_an_entry_reads_as_markdown_with_its_tasks_and_no_uuid(inbox, member):
    entry = inbox.file(body="The **whole** body")
    email = member().email
    added = inbox.output(
        "add_inbox_task",
        inbox_entry_reference=entry["reference"],
        workflow_code="WF-FIX",
        instructions="Mend it",
        assigned_to=email,
    )
    reference = re.search("'(.{8})'", added)[1]

    text = inbox.output("get_inbox_entry", inbox_entry_reference=entry["reference"])
    for part in ("The **whole** body", reference, "workflow: WF-FIX", "Mend it", email):
        assert part in text
    assert not re.search("[0-9a-f]{8}-[0-9a-f]{4}", text)


def test_an_entry_is_updated_forwards_only(inbox):
    entry = {"inbox_entry_reference": inbox.file()["reference"]}

    assert inbox.tool("update_inbox_entry", **entry).status_code == 400
    output = inbox.output("update_inbox_entry", **entry, status="COMPLETED", routing_type="X")
    assert "Status: COMPLETED. Routing type: X." in output
    assert inbox.tool("update_inbox_entry", **entry, status="PROCESSED").status_code == 409


def test_approval_by_tool_needs_an_approving_key_and_returns_the_outcome(
    inbox, approving_api, work
):
    approval = {"inbox_task_reference": inbox.waiting_task()["reference"], "status": "RUNNING"}
    assert inbox.tool("update_inbox_task", **approval).status_code == 403

    answer = approving_api.post("/tools/update_inbox_task", approval)
    work()
    assert "Status: COMPLETED.\n\nFixed the delay" in body_of(answer)["output"]


def test_grading_confirms_the_grade_and_the_entry(inbox, api):
    run = api.post("/runs", {"workflowCode": "agent"}).json()["reference"]
    entry = inbox.file()["reference"]

    output = inbox.output(
        "set_run_grading", run_reference=run, grading="85", inbox_entry_reference=entry
    )
    assert output == f"Grading set to 85 on run '{run}'. Inbox entry '{entry}' associated."


def test_only_active_members_are_listed_and_can_be_assigned(inbox, member, owner, other_brain):
    boss = Actor.of_member(owner)
    sam = member("MEMBER", "sam@acme.example", name="Sam")
    update_member(actor=boss, member=sam, role_description="Refunds, mostly")
    gone = deactivate_member(actor=boss, member=member())
    outsider = member(of=other_brain.organisation)
    task = {"task_reference": inbox.waiting_task()["reference"]}

    assert rows(inbox.output("list_users")) == [
        ["name", "email", "role"],
        [owner.email, owner.email, ""],
        ["Sam", sam.email, "Refunds, mostly"],
    ]
    for email in (gone.email, outsider.email, "not an address"):
        assert inbox.tool("assign_task_to_user", **task, email=email).status_code == 400
    output = inbox.output("assign_task_to_user", **task, email="Sam@Acme.example")
    assert output == f"Inbox task {task['task_reference']} assigned to sam@acme.example."


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (lambda ours, theirs: {"inbox_entry_reference": ours["id"]}, "That is a UUID"),
        (lambda ours, theirs: {"inbox_entry_id": ours["reference"]}, "retired parameter"),
        (lambda ours, theirs: {"inbox_entry_reference": theirs["reference"]}, "not found"),
        (
            lambda ours, theirs: {"inbox_entry_reference": ours["reference"], "workflow_id": "x"},
            "takes inbox_entry_reference, workflow_code",
        ),
    ],
)
def test_a_wrong_name_gets_advice_and_writes_nothing(
    inbox, api_of, other_brain, work, arguments, advice
):
    ours, theirs = inbox.file(), Inbox(api_of(other_brain), work).file()
    events = Event.objects.count()

    assert advice in inbox.tool("add_inbox_task", **arguments(ours, theirs)).json()["error"]
    assert Event.objects.count() == events


@pytest.mark.parametrize("name", ["ask_human", "escalate", "update_schema_file", "create_skill"])
def test_tools_that_park_a_run_or_write_to_the_brain_work_only_inside_runs(approving_api, name):
    answer = approving_api.post(f"/tools/{name}", {})
    assert (answer.status_code, "only inside a run" in answer.json()["error"]) == (403, True)
