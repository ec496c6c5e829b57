"""Our own runs ask people things."""

import pytest
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Event
from approvals.models import ApprovalRequest
from approvals.operations.credentials import set_credential
from inbox.models import Task
from tests.support.declarations import tool, with_manifests
from tests.support.feeds import refusal
from tests.support.runs import OPENAI, start
from tests.support.scripted_model import call, say
from tests.support.tenants import workflow
from tests.support.work import sweep
from workflows.models import Run

ASKING = {"model": OPENAI, "tools": ["ask_human", "escalate", "send_message"]}
QUESTION = call("ask_human", question="Which order?\nThere are two.")


@pytest.fixture
def run_with(api, deploy, model, work):
    """Starts a run whose model gives these replies."""

    def run(*replies):
        deploy(workflow("WF", **ASKING), model.variables)
        model.script(*replies)
        started = start(api)
        work()
        return started

    return run


@pytest.fixture
def assignee(api, feed_of, member, model, waiting_task, work):
    """A member whose task has run as far as its question."""
    junior = feed_of(member("MEMBER"))
    model.script(QUESTION, say("Refunded."))
    task = waiting_task(variables=model.variables, version=3, **ASKING)
    api.post("/tools/assign_task_to_user", {"task_reference": task, "email": junior.email})
    junior.approve(task)
    work()
    return junior


def test_an_answer_resumes_the_run_and_leaves_one_receipt(assignee, manager, model, work):
    card, run = assignee.only(state="active"), Run.objects.get()
    assert (card["kind"], card["title"], run.status) == (
        *("run_needs_human", "Which order?", "AwaitingInput"),
    )
    assert [action["id"] for action in card["actions"]] == ["answer", "take_over", "dismiss"]

    answer = assignee.act(card["id"], "answer", input="The newer one").json()
    work()

    receipt = answer["receipt"]
    assert (answer["state"], answer["action"]) == ("resolved", "answer")
    assert (receipt["acted_by"], receipt["agent_version"]) == (assignee.email, "3")
    assert (receipt["run_id"], receipt["delivery_id"]) == (str(run.id), card["source_id"])
    assert assignee.card(card["id"])["payload"]["receipt"] == receipt
    assert "The newer one" in model.requests[-1].tool_results[0]
    task = Task.objects.get()
    assert (task.status, task.response) == ("COMPLETED", "Refunded.")
    assert "already acted on" in refusal(manager.act(card["id"], "dismiss"), 409)
    assert Event.objects.get(verb="inbox_acted", subject_id=task.id).detail == receipt


def test_nothing_but_acting_closes_a_question(assignee, feed_of, member):
    card = assignee.only(state="active")

    assert "inbox act" in refusal(assignee.mark(card["id"], "resolved"), 409)
    assert assignee.post("inbox/bulk", ids=[card["id"]], state="resolved").json()["skipped"] == 1
    assert assignee.approve(card["source_id"]).status_code == 409
    assert refusal(assignee.act(card["id"], "answer", input=" "), 400).startswith("input")
    assert refusal(assignee.act(card["id"], "ignore"), 400).startswith("action")
    assert feed_of(member("MEMBER")).act(card["id"], "dismiss").status_code == 404
    assert Run.objects.get().status == "AwaitingInput"


def test_taking_over_cancels_everything_and_makes_the_work_the_persons(assignee, ask, heard, work):
    question, run = assignee.only(state="active"), Run.objects.get()
    other_request = ask(runId=run.reference)

    receipt = assignee.act(question["id"], "take_over").json()["receipt"]
    work()

    cancelled, own = Task.objects.order_by("created_at")
    assert (cancelled.status, cancelled.run.cancelled) == ("CANCELLED", True)
    assert heard(other_request)["status"] == "WITHDRAWN"
    assert (own.workflow, own.assignee, own.entry) == (None, assignee.member, cancelled.entry)
    assert assignee.only(state="active")["source_id"] == own.reference == receipt["task_reference"]


def test_dismissing_ends_the_run_and_its_task_and_is_no_failure(assignee, work):
    assignee.act(assignee.only(state="active")["id"], "dismiss")
    work()

    assert (Task.objects.get().status, Run.objects.get().cancelled) == ("CANCELLED", True)
    assert assignee.rows(state="active") == []


def test_taking_over_a_called_workflow_with_no_task_stops_its_caller_too(
    api, deploy, model, manager, feed_of, member, work
):
    files = workflow("WF", model=OPENAI, tools=["delegate"]) | workflow(
        "SUB", type="TOOL", **ASKING
    )
    deploy(with_manifests(files | tool("delegate", workflow={"code": "SUB"})), model.variables)
    model.script(call("delegate"), QUESTION)
    start(api, inputMessage="Refund me")
    work()
    item = manager.only()["id"]
    assert feed_of(member("MEMBER")).act(item, "take_over").status_code == 403

    manager.act(item, "take_over")

    assert [run.cancelled for run in Run.objects.all()] == [True, True]
    task = Task.objects.get()
    assert (task.assignee, task.entry.body) == (manager.member, "Refund me")


@pytest.mark.parametrize(
    ("action", "told"), [("approve", "allowed the use of stripe. Once"), ("reject", "reason: Once")]
)
def test_an_escalation_parks_the_run_until_it_is_resolved(
    run_with, manager, owner, model, work, action, told
):
    set_credential(actor=Actor.of_member(owner), name="stripe", level=2)
    run_with(call("escalate", title="May I?", type="credential", credential="stripe"), say("OK"))

    manager.resolve(manager.only(kind="escalation")["source_id"], action, resolution="Once")
    work()

    assert told in model.requests[-1].tool_results[0]
    assert Run.objects.get().status == "Completed"


def test_a_run_hears_that_nobody_answered(run_with, model, work):
    run_with(call("escalate", title="Which?"), say("I will leave it."))
    ApprovalRequest.objects.update(expires_at=timezone.now())

    sweep("expire waitpoints")
    work()

    assert "Nobody answered" in model.requests[-1].tool_results[0]


def test_a_message_is_sent_without_stopping(run_with, manager):
    run = run_with(call("send_message", title="Done", role="MANAGER", priority="High"), say("OK"))

    card = manager.only()
    assert (card["priority"], card["payload"]["run_reference"]) == ("high", run.reference)
    assert Run.objects.get().status == "Completed"


def test_a_run_that_insists_on_a_rejected_call_troubles_nobody(
    api, deploy, model, service, manager, work
):
    refund = tool(
        "refund", "amount", api={"method": "POST", "path": service.url}, requires_approval=True
    )
    files = workflow("WF", model=OPENAI, tools=["refund"]) | refund
    deploy(with_manifests(files), model.variables)
    model.script(*(call("refund", amount="10") for _ in range(4)), say("I give up."))
    start(api)
    work()

    manager.reject(manager.only()["source_id"], reason="Too much")
    work()

    assert (manager.only()["count"], Run.objects.get().status) == (4, "Completed")
    assert all("Too much" in result for result in model.requests[-1].tool_results)
    assert service.requests == []


def test_a_key_cannot_call_a_tool_that_parks(api):
    assert api.post("/tools/ask_human", {"question": "Which?"}).status_code == 403


def test_a_key_cannot_end_or_report_on_what_a_run_asked(api, manager, run_with):
    run_with(call("escalate", title="Refund it?"))
    source = manager.only()["source_id"]

    assert "only a person" in refusal(api.delete(f"/escalations/{source}"), 403)
    manager.resolve(source)
    assert "belongs to the run" in refusal(
        api.post(f"/waitpoints/{source}/outcome", {"ok": True}), 409
    )
