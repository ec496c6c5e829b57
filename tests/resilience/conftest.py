"""Real processes, which these tests stop, freeze and kill."""

import pytest

from tests.support.refunds import Refunds
from tests.support.server import Server


@pytest.fixture
def web(tmp_path):
    """A server with no worker, whose workers are soon given up for dead."""
    with Server(tmp_path, SIGNALBOX_WORKER_TIMEOUT="3") as server:
        yield server.start("--no-worker")


@pytest.fixture
def start_worker(web):
    workers = []

    def start():
        workers.append(web.spawn("worker"))
        return workers[-1]

    yield start
    for worker in workers:
        worker.kill()
        worker.wait()


@pytest.fixture
def refunds(web, model, service):
    return Refunds(web, model, service)
