"""A worker loses its run at an awkward moment, and another carries on from the stored steps."""

import asyncio
import threading

import pytest
from asgiref.sync import async_to_sync

from core.jobs import working_as
from core.threads import in_database
from inbox.models import Entry
from tests.support.declarations import tool
from tests.support.runs import start, steps
from tests.support.scripted_model import call, say
from tests.support.work import due
from workflows.operations.runs import release_runs_of


@pytest.fixture
def lose_run_during(work):
    """Takes the run from its worker while a server holds its nth request, then lets it answer."""

    def lose(server, number, answer):
        (piece,) = due("advance background run")

        async def frozen_worker():
            performing = asyncio.create_task(piece.job.perform(*piece.keys))
            await asyncio.to_thread(server.wait_for_requests, number)
            await in_database(release_runs_of, "frozen")
            answer.set()
            await performing

        with working_as("frozen"):
            async_to_sync(frozen_worker)()
        work()

    return lose


def test_a_worker_that_lost_its_run_writes_nothing_and_no_tool_repeats(
    agent, api, model, lose_run_during
):
    agent(tools=["create_inbox_entry"])
    answer = threading.Event()
    filing = call("create_inbox_entry", title="Once", body="b", routing_type="SYSTEM_CHANGE")
    model.script(filing, filing.but(text="Too late.", until=answer), say("Resumed."))
    run = start(api)
    lose_run_during(model, 2, answer)
    run.refresh_from_db()
    assert [step.content for step in steps(run, "assistant")] == ["", "Resumed."]
    assert (run.status, Entry.objects.count()) == ("Completed", 1)
    assert model.requests[2].messages == model.requests[1].messages


@pytest.fixture
def interrupted_call(agent, api, model, service, lose_run_during):
    def interrupt(method, **keys):
        agent(tool("pay", api={"method": method, "path": service.url}, **keys), tools=["pay"])
        answer = threading.Event()
        service.respond = lambda request: answer.wait(30) and (200, "Paid.")
        model.script(call("pay"), say("Done."))
        run = start(api)
        lose_run_during(service, 1, answer)
        run.refresh_from_db()
        return run

    return interrupt


def test_a_post_with_an_unknown_outcome_fails_the_run_and_is_not_sent_again(
    interrupted_call, service
):
    run = interrupted_call("POST")
    assert (run.status, len(service.requests)) == ("Failed", 1)
    assert "its outcome is unknown" in run.error


@pytest.mark.parametrize(("method", "keys"), [("GET", {}), ("POST", {"idempotent": True})])
def test_a_call_that_is_safe_to_repeat_is_sent_again_with_the_same_key(
    interrupted_call, service, method, keys
):
    assert interrupted_call(method, **keys).status == "Completed"
    first, second = (request.headers["Idempotency-Key"] for request in service.requests)
    assert first == second
