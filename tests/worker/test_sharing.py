"""One owner's backlog, however large or broken, keeps nobody else waiting."""

import asyncio
import threading
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta

from asgiref.sync import async_to_sync
from django.db.models import F

from core import threads
from core.jobs import id_in
from core.threads import DatabaseThreads, in_database
from engine.jobs import JOBS
from engine.traces import finalising
from feed.models import Item
from inbox.models import Task
from tests.support.otlp import Trace, finalise, send_spans
from tests.support.runs import start
from tests.support.tenants import deploy_files, workflow
from tests.support.work import due, perform
from traces import models
from worker.executor import Executor
from worker.health import gauges
from worker.models import Setback
from worker.pieces import ROWS_AT_ONCE, pieces_due
from worker.setbacks import ASIDE_FOR, RETRY_DELAYS
from worker.slots import Slots
from workflows.models import Run

ROUTE, CALL_BACK, _ = JOBS
REVIEW = workflow("REVIEW", type="TRIGGERED", trigger="inbox:REVIEW", approvers=1)


def file_entries(api, count):
    for number in range(count):
        entry = {"title": f"Entry {number}", "body": "Look.", "routingType": "REVIEW"}
        assert api.post("/inbox", entry).status_code == 201


def test_a_quiet_brains_task_comes_second_however_many_a_busy_one_filed_first(
    api, api_of, brain, other_brain
):
    for each in (brain, other_brain):
        deploy_files(each, REVIEW)
    file_entries(api, ROWS_AT_ONCE + 5)
    file_entries(api_of(other_brain), 1)

    first, second, *_ = due(ROUTE.name)

    assert (first.owner, len(first.keys)) == (str(brain.id), ROUTE.rows_in_piece)
    assert (second.owner, len(second.keys)) == (str(other_brain.id), 1)
    assert pieces_due(ROUTE, but_for_owners=[first.owner]) == [second]


def test_what_somebody_waits_for_queues_apart_from_background_runs_and_evals(
    api, api_as, owner, deploy, work
):
    judge = workflow("JUDGE", trigger="workflowrun:complete", trigger_mode="automatic")
    deploy(workflow("WF") | REVIEW | judge)
    file_entries(api, 1)
    work()
    api_as(owner).post(f"/api/v1/waitpoints/{Task.objects.get().reference}/approve", {})
    api.post("/workflows/WF/run/sync", {"inputMessage": "Hello"})
    start(api)
    api.post(f"/runs/{api.post('/runs', {'workflowCode': 'outside'}).json()['id']}/eval", {})

    def origins(lane):
        return [Run.objects.get(id=id_in(p.keys[0])).origin for p in due(f"advance {lane} run")]

    assert origins("attended") == ["task", "chat", "eval"]
    assert (origins("background"), origins("eval")) == (["api"], ["eval"])


def test_busy_owners_each_leave_as_many_slots_as_they_take():
    slots, taken = Slots(CALL_BACK), []
    with ExitStack() as held:
        for owner in "abc":
            taken.append(0)
            while slots.has_room_for(owner):
                held.enter_context(slots.taken_by(owner))
                taken[-1] += 1
        assert taken == [200, 100, 50]
        assert slots.has_room_for("quiet")
    assert slots.full_owners() == []


def test_a_busy_owner_cannot_take_every_database_thread(monkeypatch):
    monkeypatch.setattr(threads, "_shared", DatabaseThreads("test", 3))
    monkeypatch.setattr(threads, "_tidily", lambda work: work())
    slots, quiet_has_run = Slots(CALL_BACK), threading.Event()

    async def query(owner, work):
        with slots.taken_by(owner):
            return await in_database(work)

    async def crowd():
        busy = [query("busy", lambda: quiet_has_run.wait(5)) for _ in range(6)]
        return await asyncio.gather(*busy, query("quiet", quiet_has_run.set))

    assert all(asyncio.run(crowd())[:-1])


def test_large_traces_are_finalised_a_few_at_a_time(api, work, monkeypatch):
    monkeypatch.setattr(finalising, "SPANS_AT_ONCE", 6)
    for trace in (Trace() for _ in range(5)):
        send_spans(api, trace.agent(), trace.chat(2, "A", "B"), trace.chat(3, "C", "D"))
    finalise(lambda: None)

    (piece,) = due("finalise traces")
    perform(piece)

    assert Run.objects.exclude(cost=None).count() == 2
    assert work() == 2
    assert not models.Trace.objects.exclude(finalise_at=None).exists()


def test_a_row_that_keeps_failing_is_set_aside_and_reported_and_the_rest_are_done(api, deploy):
    deploy(REVIEW)
    file_entries(api, 3)
    poisoned = Task.objects.earliest("created_at")

    async def route(*keys):
        if poisoned.id in map(id_in, keys):
            raise ValueError("Poisoned.")
        await in_database(ROUTE.perform, *keys)

    job = replace(ROUTE, perform=route)
    for delay in (timedelta(), *RETRY_DELAYS):
        assert not Item.objects.filter(kind="message").exists()
        Setback.objects.update(until=F("until") - delay)
        for piece in pieces_due(job):
            executor = Executor("worker", [job], on_room=lambda piece: None)
            async_to_sync(executor.perform)(job.name, piece.owner, piece.keys)

    assert list(Task.objects.filter(status="PENDING")) == [poisoned]
    assert pieces_due(job) == []
    assert str(poisoned.id) in Item.objects.get(kind="message").body
    assert {each.name: each.value for each in gauges()}["work_set_aside"] == 1
    Setback.objects.update(until=F("until") - ASIDE_FOR)
    assert len(pieces_due(job)) == 1
