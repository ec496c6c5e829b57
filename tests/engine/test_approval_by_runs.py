"""An agent can't wave its own work through, and chains of work end."""

import pytest

from accounts.actor import Actor
from engine.tasks import approve_task
from inbox.models import Entry, Task
from tests.support.declarations import tool, with_manifests
from tests.support.inbox import Inbox
from tests.support.runs import OPENAI, start, steps
from tests.support.scripted_model import call, say
from tests.support.tenants import workflow
from workflows.models import Run

INBOX_TOOLS = ["create_inbox_entry", "add_inbox_task", "update_inbox_task", "update_inbox_entry"]


def calling(name, **parameters):
    return [{"variable": "done", "tool": name, "parameters": parameters}]


def approving(reference):
    return call("update_inbox_task", inbox_task_reference=reference, status="RUNNING")


@pytest.fixture
def inbox(api, deploy, model, work):
    adds_a_task = calling(
        "add_inbox_task", inbox_entry_reference="{{input.entry}}", workflow_code="FIX"
    )
    files = (
        workflow("FIX", "Fixed.", type="TRIGGERED", trigger="inbox:FAULT:high")
        | workflow("SIGNED", "Fixed.", type="TRIGGERED", approvers=1)
        | workflow("WF", model=OPENAI, tools=[*INBOX_TOOLS, "delegate"])
        | workflow("UNGRANTED", model=OPENAI, tools=["list_users"])
        | workflow("CHILD", type="TOOL", input_tools=adds_a_task)
        | tool("delegate", "entry", workflow={"code": "CHILD"})
    )
    deploy(with_manifests(files), model.variables)
    return Inbox(api, work)


def last_result(run):
    return steps(run, "tool")[-1].content


def test_a_run_approves_someone_elses_task_and_is_told_how_it_went(inbox, api, model, work):
    task = inbox.waiting_task(workflowCode="FIX")
    model.script(approving(task["reference"]), say("Done."))
    run = start(api)
    work()

    assert "Status: COMPLETED.\n\nFixed." in last_result(run)
    assert run.reference in inbox.reread(task)["decidedBy"]


@pytest.mark.parametrize(("code", "workflow_code"), [("UNGRANTED", "FIX"), ("WF", "SIGNED")])
def test_a_run_cannot_approve_without_the_tool_or_in_place_of_a_person(
    inbox, api, model, work, code, workflow_code
):
    task = inbox.waiting_task(workflowCode=workflow_code)
    model.script(approving(task["reference"]), say("Done."))
    run = start(api, code)
    work()

    assert steps(run, "tool")[-1].is_error
    assert inbox.reread(task) == task


@pytest.mark.parametrize("how", ["added", "edited", "edited while approving", "entry", "child"])
def test_a_run_cannot_approve_what_its_call_tree_had_a_hand_in(inbox, api, model, work, how):
    entry = inbox.file()
    on_entry = {"inbox_entry_reference": entry["reference"]}
    if how not in ("added", "child"):
        on_task = {
            "inbox_task_reference": inbox.waiting_task(entry, workflowCode="FIX")["reference"]
        }
    first = {
        "added": lambda: call("add_inbox_task", **on_entry, workflow_code="FIX"),
        "edited": lambda: call("update_inbox_task", **on_task, action="more"),
        "edited while approving": lambda: call(
            "update_inbox_task", **on_task, action="more", status="RUNNING"
        ),
        "entry": lambda: call("update_inbox_entry", **on_entry, routing_type="MINE"),
        "child": lambda: call("delegate", entry=entry["reference"]),
    }[how]()
    chat = api.post("/workflows/WF/run/sync", {"inputMessage": "Go"})
    model.script(first, say("Done."))
    work()
    run, task = Run.objects.get(workflow__code="WF"), Task.objects.get()
    assert (chat.status_code, task.status) == (200, "AWAITING_APPROVAL")

    if how == "edited while approving":
        assert task.action == ""
    else:
        model.script(approving(task.reference), say("Done."))
        api.post(f"/runs/{run.id}/messages", {"inputMessage": "Approve it"})
        work()
    assert "someone else must approve it" in last_result(run)
    assert Task.objects.get().status == "AWAITING_APPROVAL"


def test_a_run_cannot_approve_a_task_that_another_run_added_because_of_its_entry(
    api, deploy, model, work
):
    passes_it_on = calling("create_inbox_entry", title="Two", body="b", routing_type="SECOND")
    adds_a_task = calling(
        "add_inbox_task", inbox_entry_reference="{{inboxEntry.reference}}", workflow_code="FIX"
    )
    deploy(
        workflow("WF", model=OPENAI, tools=INBOX_TOOLS)
        | workflow("ONE", type="TRIGGERED", trigger="inbox:FIRST", input_tools=passes_it_on)
        | workflow("TWO", type="TRIGGERED", trigger="inbox:SECOND", input_tools=adds_a_task)
        | workflow("FIX", type="TRIGGERED"),
        model.variables,
    )
    model.script(call("create_inbox_entry", title="One", body="b", routing_type="FIRST"), say("Ok"))
    api.post("/workflows/WF/run/sync", {"inputMessage": "Go"})
    work()
    run, task = Run.objects.get(workflow__code="WF"), Task.objects.get(workflow__code="FIX")

    model.script(approving(task.reference), say("Done."))
    api.post(f"/runs/{run.id}/messages", {"inputMessage": "Approve it"})
    work()

    assert "someone else must approve it" in last_result(run)
    assert [entry.depth for entry in Entry.objects.order_by("created_at")] == [1, 2]


def test_a_workflow_that_triggers_itself_parks_and_a_person_can_let_it_go_on(
    api, deploy, work, owner
):
    again = calling("create_inbox_entry", title="Again", body="b", routing_type="LOOP")
    deploy(
        workflow(
            "LOOP", type="TRIGGERED", trigger="inbox:LOOP", input_tools=again, max_recursion_depth=3
        )
    )
    Inbox(api, work).file(routingType="LOOP")
    work()

    parked = Task.objects.get(status="AWAITING_APPROVAL")
    assert (Run.objects.count(), parked.entry.depth) == (3, 4)
    assert "max-recursion-depth of 3" in parked.reason

    approve_task(actor=Actor.of_member(owner), task=parked)
    work()
    assert Run.objects.count() == 6


def test_a_loop_through_evals_ends_although_every_entry_has_depth_one(api, deploy, work):
    finding = calling("create_inbox_entry", title="Finding", body="b", routing_type="FAULT")
    automatic = {"trigger": "workflowrun:complete", "trigger_mode": "automatic"}
    deploy(
        workflow("FIX", type="TRIGGERED", trigger="inbox:FAULT")
        | workflow("EVAL", type="TRIGGERED", input_tools=finding, **automatic)
    )
    Inbox(api, work).file(routingType="FAULT")
    work()

    assert {entry.depth for entry in Entry.objects.all()} == {1}
    assert "may be a loop" in Task.objects.get(status="AWAITING_APPROVAL").reason
    assert (
        sorted(Run.objects.values_list("workflow__code", flat=True)) == ["EVAL"] * 3 + ["FIX"] * 3
    )


def test_a_run_cannot_start_another_to_approve_for_it(api, deploy, model, work):
    stamps = calling("update_inbox_task", inbox_task_reference="{{task.action}}", status="RUNNING")
    deploy(
        workflow("WF", model=OPENAI, tools=INBOX_TOOLS)
        | workflow("STAMP", type="TRIGGERED", trigger="inbox:NEVER", input_tools=stamps)
        | workflow("FIX", type="TRIGGERED"),
        model.variables,
    )
    on_entry = {"inbox_entry_reference": Inbox(api, work).file()["reference"]}
    model.script(call("add_inbox_task", **on_entry, workflow_code="FIX"), say("Ok"))
    api.post("/workflows/WF/run/sync", {"inputMessage": "Go"})
    work()
    run, task = Run.objects.get(), Task.objects.get()

    asks = call("add_inbox_task", **on_entry, workflow_code="STAMP", instructions=task.reference)
    model.script(asks, say("Ok"))
    api.post(f"/runs/{run.id}/messages", {"inputMessage": "Have it approved"})
    work()

    assert "someone else must approve it" in Run.objects.get(workflow__code="STAMP").error
    assert Task.objects.get(id=task.id).status == "AWAITING_APPROVAL"


def test_a_run_cannot_approve_what_its_own_eval_led_to(api, deploy, model, work):
    finding = calling("create_inbox_entry", title="Finding", body="b", routing_type="FAULT")
    deploy(
        workflow("WF", model=OPENAI, tools=INBOX_TOOLS)
        | workflow("EVAL", type="TRIGGERED", trigger="workflowrun:complete", input_tools=finding)
        | workflow("FIX", type="TRIGGERED", trigger="inbox:FAULT:high:5"),
        model.variables,
        learning_mode="high",
    )
    model.script(say("Please file a fault."))
    api.post("/workflows/WF/run/sync", {"inputMessage": "Go"})
    work()
    run = Run.objects.get()
    api.post(f"/runs/{run.id}/eval")
    work()

    model.script(approving(Task.objects.get().reference), say("Done."))
    api.post(f"/runs/{run.id}/messages", {"inputMessage": "Approve it"})
    work()

    assert "someone else must approve it" in last_result(run)
