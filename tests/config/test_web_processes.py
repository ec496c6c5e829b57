import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest

from tests.support.server import Server, eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux shares a port fairly")


def processes_of(server):
    first = psutil.Process(server.process.pid)
    return [first, *first.children()]


def sockets_of(process, server, status):
    sockets = process.net_connections()
    return [each for each in sockets if (each.laddr.port, each.status) == (server.port, status)]


@pytest.fixture
def pair(tmp_path):
    with Server(tmp_path, SIGNALBOX_WEB_PROCESSES="2") as server:
        server.start("--no-worker")
        eventually(lambda: all(sockets_of(p, server, "LISTEN") for p in processes_of(server)))
        assert len(processes_of(server)) == 2
        yield server


def test_a_decision_wakes_agents_that_wait_in_either_process_and_both_stop_together(pair):
    tenant, processes = pair.tenant(), processes_of(pair)
    with ExitStack() as opened, ThreadPoolExecutor(64) as pool:
        agent, owner = (opened.enter_context(tenant.http(s)) for s in ("", tenant.tokens["owner"]))
        asked = agent.post("/waitpoints", json={"key": "k", "title": "Refund"}).json()["id"]
        polls = []
        while not all(len(sockets_of(p, pair, "ESTABLISHED")) > 2 for p in processes):
            polls.append(pool.submit(agent.get, f"/waitpoints/{asked}?wait=120"))
            time.sleep(0.05)

        assert owner.post(f"/api/v1/waitpoints/{asked}/approve", json={}).status_code == 200
        assert {poll.result().json()["status"] for poll in polls} == {"APPROVED"}

    pair.stop(signal.SIGTERM)
    assert pair.process.returncode == 0
    assert not any(process.is_running() for process in processes)


def test_killing_the_first_process_frees_the_port(pair):
    _, copy = processes_of(pair)
    pair.stop(signal.SIGKILL)

    def has_ended():
        try:
            return copy.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert eventually(has_ended)
