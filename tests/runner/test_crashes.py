"""Workers die holding runs. Only a run that is to blame is given up on."""

from types import SimpleNamespace
from uuid import UUID

import pytest
from asgiref.sync import async_to_sync

from core.jobs import key_of, working_as
from runner.crashes import MOST_CRASHES
from runner.jobs import JOBS
from tests.support.runs import start
from worker.recovery import recover_from_dead_workers, release_abandoned_runs
from workflows.operations.runs import add_step, claim_run, hold

ADVANCE = next(job for job in JOBS if job.backlog == "background_runs")


@pytest.fixture(autouse=True)
def _deployed(agent):
    agent(model="none")


def due():
    return [key_of(*row) for row in ADVANCE.due().values_list("pk", "attempt")]


def take_what_is_due():
    keys = (key.split("/") for key in due())
    return [claim_run(UUID(run), attempt=int(n), worker="doomed#1") for run, n in keys]


def bury_the_worker():
    recover_from_dead_workers("survivor", SimpleNamespace(busy_workers=set()))


def perform(key):
    with working_as("survivor#1"):
        async_to_sync(ADVANCE.perform)(key)


def test_the_run_that_kills_its_workers_fails_and_those_lost_with_it_complete(api, work):
    deadly, *innocent = (start(api) for _ in range(20))

    for _ in range(MOST_CRASHES):
        while not any(key.startswith(str(deadly.id)) for key in due()):
            perform(due()[0])
        take_what_is_due()
        bury_the_worker()
    work()

    failed = api.get(f"/runs/{deadly.id}").json()
    assert failed["status"] == "Failed"
    assert "5 workers in a row died" in failed["error"]
    assert {api.get(f"/runs/{run.id}").json()["status"] for run in innocent} == {"Completed"}


def test_suspects_are_resumed_ever_fewer_at_a_time_and_new_runs_do_not_wait_for_them(api):
    for _ in range(17):
        start(api)
    taken = []
    for _ in range(4):
        taken.append(len(take_what_is_due()))
        assert due() == []
        bury_the_worker()
    taken.append(len(take_what_is_due()))

    assert taken == [17, 17, 16, 1, 1]
    newcomer = start(api)
    assert due() == [f"{newcomer.id}/0"]


def test_the_replayed_job_of_a_dead_worker_takes_nothing(api):
    run = start(api)
    (old_key,) = due()
    take_what_is_due()
    bury_the_worker()

    perform(old_key)

    assert not run.steps.exists()


def test_a_run_that_gets_further_each_time_outlives_any_number_of_workers(api, work):
    run = start(api)
    for _ in range(2 * MOST_CRASHES):
        (claim,) = take_what_is_due()
        add_step(hold(claim), role="note", content="Getting on.")
        bury_the_worker()
    work()

    assert api.get(f"/runs/{run.id}").json()["status"] == "Completed"


def test_being_handed_over_is_not_held_against_a_run(api, work):
    run = start(api)
    for _ in range(2 * MOST_CRASHES):
        assert take_what_is_due()
        release_abandoned_runs("doomed", current_executions=())
    work()

    assert api.get(f"/runs/{run.id}").json()["status"] == "Completed"
