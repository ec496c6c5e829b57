from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.actor import Actor
from engine.tasks import approve_task
from inbox.models import Task
from tests.support.declarations import tool
from tests.support.runs import read_stream, start, steps
from tests.support.scripted_model import API_KEY, call, fail, say
from tests.support.tenants import workflow
from tests.support.work import sweep
from workflows.models import Execution, Run

EVAL = workflow("EVAL", type="TRIGGERED", trigger="workflowrun:complete", trigger_mode="automatic")


@pytest.fixture
def talk(api, work):
    """Sends a chat's first or next message, and gives the events of the turn."""

    def send(message, run=None):
        path = f"/runs/{run.id}/messages" if run else "/workflows/WF/run/sync"
        response = api.post(path, {"inputMessage": message}, HTTP_ACCEPT="text/event-stream")
        assert response["Content-Type"] == "text/event-stream", response.content
        work()
        return read_stream(response)

    return send


def chat():
    return Run.objects.get(workflow__code="WF")


def test_a_turn_is_told_as_events_and_leaves_the_chat_open(agent, talk, model, service):
    agent(tool("look", "q", api={"path": service.url}), tools=["look"])
    service.respond = lambda request: (200, {"n": 2**70})
    model.script(call("look", q="x").but(thinking="Hm."), say("Found."))
    events = talk("Find x")
    identity = {"name": "look", "id": steps(chat(), "tool")[0].tool_call_id}
    assert events == [
        {"type": "run_started", "runId": str(chat().id)},
        {"type": "status", "phase": "model"},
        {"type": "thinking", "delta": "Hm."},
        {"type": "tool_call", **identity, "input": {"q": "x"}},
        {"type": "tool_result", **identity, "ok": True, "output": {"n": 2**70}},
        {"type": "status", "phase": "model"},
        {"type": "text", "delta": "Found."},
        {"type": "done"},
    ]
    assert (chat().status, chat().response) == ("AwaitingInput", "Found.")


def test_each_turn_remembers_the_earlier_ones_and_has_its_own_max_turns(agent, talk, model):
    agent(max_turns=1)
    model.script(say("One."), say("Two."))
    talk("First")
    events = talk(f"My key is {API_KEY}", chat())
    assert [event["delta"] for event in events if event["type"] == "text"] == ["Two."]
    said = [text for _, text in model.requests[1].messages]
    assert said == ["Help.", "First", "One.", "My key is [secret]"]


def test_failures_come_as_an_error_event_before_done(agent, talk, api, model):
    assert [event["type"] for event in talk("No such workflow yet")] == ["error", "done"]
    agent()
    model.script(fail(400, "Too odd"))
    *_, error, done = talk("Hello")
    assert ("Too odd" in error["message"], done) == (True, {"type": "done"})
    assert api.post(f"/runs/{chat().id}/messages", {"inputMessage": "Again"}).status_code == 409


def test_a_chat_past_the_hourly_limit_is_told_at_once(agent, talk, model):
    agent(max_runs_per_hour=1)
    model.script(say("One."))
    talk("First")
    assert "max-runs-per-hour" in talk("Second")[-2]["message"]


def test_completing_a_chat_starts_its_eval_once(agent, talk, api, model):
    agent(EVAL)
    model.script(say("Hello."))
    talk("Hi")
    assert not chat().evals.exists()
    for _ in range(2):
        assert api.post(f"/runs/{chat().id}/complete").json()["status"] == "Completed"
    assert (chat().response, chat().evals.count()) == ("Hello.", 1)


def test_an_idle_chat_closes_after_its_timeout(agent, talk, model):
    agent(session_timeout=5)
    model.script(say("Hello."))
    talk("Hi")
    sweep("close idle chats")
    assert (
        timedelta(minutes=4) < chat().execution.expires_at - timezone.now() <= timedelta(minutes=5)
    )
    Execution.objects.update(expires_at=timezone.now())
    sweep("close idle chats")
    assert chat().status == "Completed"


def test_a_turn_at_work_refuses_messages_and_completion_until_it_is_stopped(
    agent, talk, api, model
):
    agent()
    run = start(api, inputMessage="First")
    assert api.post(f"/runs/{run.id}/messages", {"inputMessage": "More"}).status_code == 409
    assert api.post(f"/runs/{run.id}/complete").status_code == 409
    for _ in range(2):
        assert api.post(f"/runs/{run.id}/stop").json()["status"] == "AwaitingInput"
    model.script(say("Both heard."))
    talk("Second", run)
    assert [text for _, text in model.requests[0].messages] == ["Help.", "First", "Second"]


def test_a_chat_parked_on_an_approval_cannot_be_talked_or_closed_past_it(
    agent, talk, api, model, service
):
    agent(tool("pay", api={"path": service.url}, requires_approval=True), tools=["pay"])
    model.script(call("pay"))
    assert talk("Pay")[-2]["phase"] == "waiting"
    assert api.post(f"/runs/{chat().id}/stop").status_code == 200
    assert api.post(f"/runs/{chat().id}/messages", {"inputMessage": "Go on"}).status_code == 409
    assert api.post(f"/runs/{chat().id}/complete").status_code == 409
    assert chat().is_parked


def test_stopping_a_turn_cancels_the_workflow_it_called(agent, talk, api, work, model, service):
    paying = [{"variable": "paid", "tool": "pay"}]
    files = tool("pay", api={"path": service.url}, requires_approval=True)
    files |= tool("ask", workflow={"code": "CHILD"}) | workflow("CHILD", input_tools=paying)
    agent(files, tools=["ask"])
    model.script(call("ask"), say("Never mind."))
    api.post("/workflows/WF/run/sync", {"inputMessage": "Pay"})
    work()
    api.post(f"/runs/{chat().id}/stop")
    assert chat().children.get().cancelled
    talk("Forget it", chat())
    assert "was stopped" in model.requests[1].tool_results[0]


def test_stopping_a_tasks_run_cancels_it_so_that_nobody_can_give_it_new_orders(
    agent, api, work, owner, brain
):
    agent(model="none")
    entry = api.post("/inbox", {"title": "T", "body": "B", "routingType": "SYSTEM_CHANGE"}).json()
    task = api.post(f"/inbox/{entry['id']}/tasks", {"workflowCode": "WF"}).json()
    work()
    approve_task(actor=Actor.of_member(owner, brain), task=Task.objects.get(id=task["id"]))
    assert api.post(f"/runs/{chat().id}/stop").json()["status"] == "Failed"
    assert Task.objects.get().status == "CANCELLED"


@pytest.mark.parametrize("action", ["messages", "stop", "complete"])
def test_another_brains_key_finds_no_such_run(agent, api, api_of, other_brain, action):
    agent()
    path = f"/runs/{start(api).id}/{action}"
    assert api_of(other_brain).post(path, {"inputMessage": "Hi"}).status_code == 404


def test_each_message_is_answered_by_the_clock_of_its_own_time(agent, talk, model, monkeypatch):
    agent(body="It is {{now.utcDate}}.")
    model.script(lambda request: say("Yes."))
    talk("Hello")
    tomorrow = timezone.now() + timedelta(days=1)
    monkeypatch.setattr(timezone, "now", lambda: tomorrow)
    talk("Still there?", chat())
    talk("And now?", chat())

    first, *later = [request.system for request in model.requests]
    assert later == [f"It is {tomorrow:%Y-%m-%d}."] * 2
    assert (first in later, len(steps(chat(), "note"))) == (False, 1)


def test_a_repeated_idempotency_key_tells_the_same_turn_again(agent, api, model, work):
    agent()
    model.script(say("Hello."), say("Again."))

    def twice(path, key):
        for _ in range(2):
            response = api.post(path, {"inputMessage": "Hi"}, HTTP_IDEMPOTENCY_KEY=key)
            work()
            yield read_stream(response)

    first, repeat = twice("/workflows/WF/run/sync", "one")
    second, second_repeat = twice(f"/runs/{chat().id}/messages", "two")

    assert (repeat, second_repeat, len(model.requests)) == (first, second, 2)
    assert {"type": "text", "delta": "Again."} in second
