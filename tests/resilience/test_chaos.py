import random
import threading
import time

import pytest

from tests.support.refunds import clerk
from tests.support.server import eventually


@pytest.mark.parametrize(
    ("tasks", "kills"),
    [(16, 2), pytest.param(300, 15, marks=[pytest.mark.soak, pytest.mark.timeout(1800)])],
)
def test_workers_killed_at_random_lose_nothing_and_repeat_nothing(
    refunds, model, start_worker, tasks, kills
):
    chance = random.Random(tasks)
    orders = [f"{chance.choice(['refund', 'wire'])}-{number}" for number in range(tasks)]
    delays = {order: chance.uniform(0, 0.2) for order in orders}
    stalls = {}

    def answer(request):
        # One call stays unanswered, or the wave could be over before a victim has been chosen.
        position = next(n for n, each in enumerate(model.requests, start=1) if each is request)
        if killed := stalls.get(position):
            killed.wait(120)
        return clerk(request).but(delay=0.05)

    model.script(answer)
    refunds.bank.respond = lambda request: time.sleep(delays[request.json["order"]]) or (200, {})
    workers = [start_worker(), start_worker()]

    for number in range(kills):
        wave = orders[number::kills]
        # Each task asks the model four times, so this moment falls in the middle of the wave.
        moment = len(model.requests) + chance.randint(1, 3 * len(wave))
        stalls[moment] = threading.Event()
        refunds.file(*wave)
        model.wait_for_requests(moment, timeout=120)
        victim = workers.pop(_busy_one(refunds, workers, chance))
        victim.kill()
        stalls[moment].set()
        workers.append(start_worker())

    refunds.assert_each_done_once(orders, seconds=900)
    eventually(lambda: "Taking over from a worker" in refunds.server.log.read_text())


def _busy_one(refunds, workers, chance):
    holders = refunds.server.call("tests.support.refunds.busy_processes")
    busy = [index for index, worker in enumerate(workers) if worker.pid in holders]
    return chance.choice(busy or range(len(workers)))
