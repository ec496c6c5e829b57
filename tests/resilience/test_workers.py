import os
import signal
import sqlite3
import threading
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from tests.support.refunds import Refunds, clerk
from tests.support.server import eventually


@pytest.fixture
def gate():
    """What a stand-in waits for before it answers."""
    event = threading.Event()
    yield event
    event.set()


def test_a_frozen_worker_that_wakes_changes_nothing(refunds, model, start_worker, gate):
    model.script(clerk(_first_turn_of("wire-1")).but(until=gate), clerk)
    frozen = start_worker()
    refunds.file("wire-1")
    model.wait_for_requests(1)
    _freeze_between_transactions(frozen, refunds.server)

    successor = start_worker()
    before = refunds.assert_each_done_once(["wire-1"])
    successor.kill()
    gate.set()
    frozen.send_signal(signal.SIGCONT)
    refunds.file("wire-2")

    after = refunds.assert_each_done_once(["wire-1", "wire-2"])
    assert after["tasks"]["wire-1"] == before["tasks"]["wire-1"]
    assert [task["status"] for (task,) in after["tasks"].values()] == ["COMPLETED"] * 2


def test_a_stopping_worker_finishes_a_payment_and_hands_over_a_slow_reply(
    refunds, model, start_worker, gate
):
    never = threading.Event()
    model.script(clerk(_first_turn_of("wire-2")).but(until=never), clerk, when="wire-2")
    refunds.bank.respond = lambda request: gate.wait(120) and (200, {})
    leaving = start_worker()
    refunds.file("wire-1", "wire-2")
    refunds.bank.wait_for_requests(1)
    model.wait_for_requests(4)

    leaving.terminate()
    eventually(lambda: len(refunds.server.call("tests.support.refunds.busy_processes")) == 1)
    assert leaving.poll() is None
    gate.set()

    assert leaving.wait(60) == 0
    assert refunds.server.call("tests.support.refunds.busy_processes") == []
    assert refunds.http.get("/readyz").json() == {"database": True, "worker": False}
    start_worker()
    ledger = refunds.assert_each_done_once(["wire-1", "wire-2"])
    assert [task["status"] for (task,) in ledger["tasks"].values()] == ["COMPLETED"] * 2
    never.set()


@pytest.mark.soak
@pytest.mark.timeout(1200)
def test_one_worker_holds_200_runs_while_the_api_answers(own_server, model, service, gate):
    refunds = Refunds(own_server.start(), model, service)
    model.script(lambda request: clerk(request).but(until=gate))
    orders = [f"refund-{number}" for number in range(200)]

    refunds.file(*orders)
    model.wait_for_requests(200, timeout=120)

    assert len(refunds.http.get("/runs", params={"status": "Running"}).json()) == 200
    gate.set()
    refunds.assert_each_done_once(orders, seconds=900)


@pytest.mark.soak
@pytest.mark.timeout(1200)
def test_a_killed_server_resumes_its_runs_with_default_settings(own_server, model, service, gate):
    refunds = Refunds(own_server.start(), model, service)
    service.respond = lambda request: gate.wait(120) and (200, {})
    refunds.file("refund-1", "wire-2")
    service.wait_for_requests(2)

    own_server.stop(signal.SIGKILL)
    gate.set()
    own_server.start()

    ledger = refunds.assert_each_done_once(["refund-1", "wire-2"], seconds=30)
    assert len(refunds.payments("refund-1")) == 2
    assert ledger["tasks"]["wire-2"][0]["status"] == "FAILED"


def _first_turn_of(order):
    return SimpleNamespace(text=order, turn=0)


def _freeze_between_transactions(worker, server):
    """SQLite has one writer, so a process frozen in the middle of a write would stop the rest."""
    with ExitStack() as locks:
        for file in (server.folder / "data").glob("*.sqlite3"):
            database = locks.enter_context(closing(sqlite3.connect(file, timeout=60)))
            database.execute("BEGIN IMMEDIATE")
        worker.send_signal(signal.SIGSTOP)
        os.waitpid(worker.pid, os.WUNTRACED)
