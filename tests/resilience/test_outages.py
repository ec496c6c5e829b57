"""Whatever was acknowledged is still there afterwards, and the server carries on by itself."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest

from tests.support.main_job import output_of
from tests.support.refunds import Refunds
from tests.support.server import Server, eventually

pytestmark = [pytest.mark.soak, pytest.mark.timeout(600)]


def titles(tenant):
    found, page = [], "/inbox"
    with tenant.http() as http:
        while page:
            response = http.get(page).raise_for_status()
            found += [entry["title"] for entry in response.json()]
            page = response.links.get("next", {}).get("url")
    return found


def test_500_acknowledged_writes_survive_kill_9(own_server):
    tenant = own_server.start().tenant()
    written = [f"entry {number}" for number in range(500)]

    with tenant.http() as http, ThreadPoolExecutor(8) as clients:
        answers = clients.map(
            lambda t: http.post("/inbox", json={"title": t, "body": "x"}), written
        )
        assert {answer.status_code for answer in answers} == {201}
    own_server.stop(signal.SIGKILL)
    own_server.start()

    assert sorted(titles(tenant)) == sorted(written)


@contextmanager
def steady_load(refunds):
    """Files orders meanwhile. Yields each one's HTTP status, as they come."""
    answers, enough = {}, threading.Event()

    def keep_filing():
        for number in range(2000):
            entry = {"title": f"refund-{number}", "body": "Pay.", "routingType": "REFUND"}
            answers[entry["title"]] = refunds.http.post("/inbox", json=entry).status_code
            if enough.wait(0.1):
                return

    with ThreadPoolExecutor(1) as client:
        filing = client.submit(keep_filing)
        try:
            yield answers
        finally:
            enough.set()
        filing.result()


def until_more_are_acknowledged(answers):
    before = list(answers.values()).count(201)
    eventually(lambda: list(answers.values()).count(201) >= before + 20)


def assert_nothing_acknowledged_is_lost(refunds, answers):
    stored = [title for title in titles(refunds.tenant) if title.startswith("refund")]
    assert set(answers.values()) == {201, 503}
    assert {order for order, status in answers.items() if status == 201} <= set(stored)
    refunds.assert_each_done_once(stored, seconds=120)


def test_restarting_postgresql_under_load_loses_nothing(
    own_postgres, monkeypatch, tmp_path, model, service
):
    monkeypatch.setenv("DATABASE_URL", own_postgres.url)
    with Server(tmp_path) as server:
        refunds = Refunds(server.start(), model, service)
        with steady_load(refunds) as answers:
            for mode in ("fast", "immediate"):
                until_more_are_acknowledged(answers)
                own_postgres.control("stop", "--mode", mode)
                assert refunds.http.get("/readyz").status_code == 503
                time.sleep(3)
                own_postgres.control("restart")
            until_more_are_acknowledged(answers)

        assert_nothing_acknowledged_is_lost(refunds, answers)


def test_a_full_disk_under_sqlite_loses_nothing(monkeypatch, tmp_path, model, service):
    """A limit on the size of the server's files stands in for the disk: it needs no privilege."""
    monkeypatch.delenv("DATABASE_URL", raising=False)
    with Server(tmp_path) as server:
        refunds = Refunds(server.start(), model, service)
        process = psutil.Process(server.process.pid)
        roomy = process.rlimit(psutil.RLIMIT_FSIZE)
        with steady_load(refunds) as answers:
            until_more_are_acknowledged(answers)
            process.rlimit(psutil.RLIMIT_FSIZE, (100_000, roomy[1]))
            eventually(lambda: list(answers.values()).count(503) >= 30)
            assert refunds.http.get("/inbox").status_code == 200
            process.rlimit(psutil.RLIMIT_FSIZE, roomy)
            until_more_are_acknowledged(answers)

        assert_nothing_acknowledged_is_lost(refunds, answers)


def test_a_busy_sqlite_instance_moves_to_postgresql_and_finishes_its_work(
    own_postgres, monkeypatch, tmp_path_factory, model, service
):
    archive = tmp_path_factory.mktemp("archive") / "backup.zip"
    monkeypatch.delenv("DATABASE_URL", raising=False)
    with Server(tmp_path_factory.mktemp("old")) as old:
        refunds = Refunds(old.start(), model, service)
        refunds.file("refund-1000")
        refunds.settled()
        service.respond = lambda request: time.sleep(3) or (200, {})
        with steady_load(refunds):
            service.wait_for_requests(10)
            output_of(old, "backup", archive)

    service.respond = lambda request: (200, {})
    monkeypatch.setenv("DATABASE_URL", own_postgres.url)
    with Server(tmp_path_factory.mktemp("new")) as new:
        output_of(new, "restore", archive)
        refunds.server, refunds.http.base_url = new, new.url
        tasks = refunds.ledger()["tasks"]
        assert {task["status"] for (task,) in tasks.values()} >= {"COMPLETED", "RUNNING"}

        new.start()
        refunds.file("refund-1001")

        ledger = refunds.settled()
        assert ledger["notes"] == {f"noted {order}": 1 for order in [*tasks, "refund-1001"]}
        assert {task["status"] for (task,) in ledger["tasks"].values()} == {"COMPLETED"}
