"""Whose requests get the view threads. `benchmarks/flooding.py` measures the rates."""

import asyncio
import multiprocessing
import threading

import pytest

from config import sharing
from config.sharing import SharedThreads


@pytest.fixture(autouse=True)
def no_burst(monkeypatch):
    monkeypatch.setattr(sharing, "_BURST_SECONDS", 0)


class Requests:
    """Each takes a thread and keeps it until one of its caller's is released."""

    def __init__(self):
        self.threads, self.started, self.tasks = SharedThreads("test", 4), [], []
        self.gates = {name: threading.Semaphore(0) for name in ("flood", "other")}

    def send(self, caller, count):
        def view():
            self.started.append(caller)
            self.gates[caller].acquire(timeout=60)

        runs = (self.threads.run_for(caller, view) for _ in range(count))
        self.tasks += map(asyncio.create_task, runs)

    async def until_started(self, count):
        while len(self.started) < count:
            await asyncio.sleep(0.001)

    async def finish(self):
        for gate in self.gates.values():
            gate.release(len(self.tasks))
        await asyncio.gather(*self.tasks)


def test_a_caller_has_every_thread_until_another_comes_and_then_half():
    async def scenario():
        requests = Requests()
        requests.send("flood", 20)
        await requests.until_started(4)
        requests.send("other", 20)
        await asyncio.sleep(0)
        requests.gates["flood"].release(2)
        await requests.until_started(6)
        assert requests.started == ["flood"] * 4 + ["other"] * 2
        await requests.finish()
        assert not requests.threads.is_busy

    asyncio.run(scenario())


def test_a_flood_is_spaced_out_only_while_a_lighter_caller_is_there(monkeypatch):
    monkeypatch.setattr(sharing, "_SPACING", 10**12)
    monkeypatch.setattr(sharing, "_LONGEST_SPACE_SECONDS", 10**6)

    async def scenario():
        requests = Requests()
        requests.send("other", 1)
        requests.send("flood", 20)
        await requests.until_started(3)
        requests.gates["flood"].release(20)
        await asyncio.wait(requests.tasks[1:3])
        await requests.threads.run_for("third", lambda: None)
        assert requests.started.count("flood") == 2
        await requests.finish()
        assert requests.started.count("flood") == 20

    asyncio.run(scenario())


def test_a_flood_of_two_connections_does_not_slip_through_as_each_is_answered(monkeypatch):
    for name in ("_SPACING", "_LONGEST_SPACE_SECONDS", "_LINGER_SECONDS"):
        monkeypatch.setattr(sharing, name, 10**9)

    async def scenario():
        requests = Requests()
        requests.gates["flood"].release(3)
        for name in ("other", "flood"):
            await requests.threads.run_for(name, lambda: sum(range(1000)))
        requests.send("flood", 2)
        await requests.tasks[0]
        await requests.threads.run_for("other", lambda: None)
        assert not requests.tasks[1].done()
        assert requests.started == ["flood"]

    asyncio.run(scenario())


def test_a_short_burst_is_not_spaced_out(monkeypatch):
    for name in ("_SPACING", "_LONGEST_SPACE_SECONDS", "_LINGER_SECONDS", "_BURST_SECONDS"):
        monkeypatch.setattr(sharing, name, 10**9)

    async def scenario():
        threads = SharedThreads("test", 4)
        for name in ("other", "burst"):
            await threads.run_for(name, lambda: sum(range(1000)))
        burst = asyncio.gather(*(threads.run_for("burst", lambda: "done") for _ in range(3)))
        assert await asyncio.wait_for(burst, 60) == ["done"] * 3

    asyncio.run(scenario())


def test_a_flood_makes_way_for_a_caller_of_another_web_process(monkeypatch):
    for name in ("_SPACING", "_LONGEST_SPACE_SECONDS", "_LINGER_SECONDS"):
        monkeypatch.setattr(sharing, name, 10**9)
    requests, fork = Requests(), multiprocessing.get_context("fork")
    flooding = fork.Event()

    def call_elsewhere():
        flooding.wait(60)
        asyncio.run(requests.threads.run_for("other", lambda: None))

    async def scenario():
        requests.send("flood", 20)
        await requests.until_started(4)
        flooding.set()
        elsewhere.join()
        requests.gates["flood"].release(20)
        await asyncio.wait(requests.tasks[:4])
        await requests.threads.run(lambda: None)
        assert len(requests.started) == 4

    elsewhere = fork.Process(target=call_elsewhere)
    elsewhere.start()
    asyncio.run(scenario())
