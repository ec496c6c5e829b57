"""A provider refuses or is down. Time is moved on rather than waited for."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support.declarations import tool
from tests.support.runs import ANTHROPIC, OPENAI, start
from tests.support.scripted_model import call, fail, say
from tests.support.tenants import workflow
from tests.support.work import sweep
from workflows.models import Execution, Run


@pytest.fixture
def wait_out(work):
    """Work, skipping each wait, until none is left or `at_most` has passed. Gives the total."""

    def wait(at_most=timedelta(days=1)):
        work()
        waited = timedelta()
        while waited < at_most and (due := Execution.objects.exclude(ready_at=None).first()):
            waited += due.ready_at - timezone.now()
            due.change(ready_at=timezone.now())
            work()
        return waited

    return wait


def test_a_run_that_waits_to_retry_holds_no_worker_and_is_not_hurried(agent, run, model, work):
    agent()
    model.script(fail(429, retry_after_ms=60_000))
    waiting = run()
    sweep("bring turns forward")
    work()

    execution = Execution.objects.get()
    assert (waiting.status, execution.worker, len(model.requests)) == ("Running", None, 1)
    assert execution.ready_at - waiting.started_at >= timedelta(seconds=60)


def test_a_background_run_waits_out_an_outage_of_an_hour(agent, api, model, wait_out):
    agent()
    is_down = True
    model.script(lambda request: fail(503) if is_down else say("Back."))
    start(api)
    assert wait_out(at_most=timedelta(hours=1)) >= timedelta(hours=1)

    is_down = False
    wait_out()

    assert Run.objects.get().response == "Back."


@pytest.mark.parametrize("provider", [OPENAI, ANTHROPIC])
@pytest.mark.parametrize(("way", "tries"), [("sync", 6), ("async", 25)])
def test_a_provider_that_stays_down_fails_the_run_and_a_chat_soonest(
    agent, api, model, wait_out, provider, way, tries
):
    agent(model=provider)
    model.script(lambda request: fail(500, "On fire"))
    api.post(f"/workflows/WF/run/{way}", {"inputMessage": "Hello"})
    wait_out()

    error = Run.objects.get().error
    assert f"Gave up after {tries} tries" in error
    assert "answered 500: On fire" in error
    assert len(model.requests) == tries


def test_a_workflow_that_a_chat_called_gives_up_as_soon_as_the_chat_would(
    agent, api, model, wait_out
):
    helper = workflow("HELPER", "Assist.", type="TOOL", model=OPENAI)
    agent(helper | tool("ask", workflow={"code": "HELPER"}), tools=["ask"])
    model.script(call("ask"), *[fail(503)] * 6, say("Sorry."))
    api.post("/workflows/WF/run/sync", {"inputMessage": "Hello"})
    wait_out()

    assert "Gave up after 6 tries" in Run.objects.get(origin="tool").error
    assert Run.objects.get(origin="chat").response == "Sorry."
