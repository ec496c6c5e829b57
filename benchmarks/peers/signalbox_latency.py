"""How soon a queued run calls its model, and how soon an agent carries on after an approval."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.instance import Secrets
from benchmarks.model import InstantModel
from benchmarks.peers.peer import expect
from benchmarks.timing import HOST, Client, Figures, bearer, summary, wait_until
from signalbox import Signalbox

SAMPLES = 30
_pauses = random.Random(1)


def queued_to_first_step(port: int, secrets: Secrets, model: InstantModel) -> Figures:
    """From sending the request to the provider's receiving the run's first model call."""
    client, key = Client(port), bearer(secrets.key)

    def run_once() -> float:
        time.sleep(_pauses.uniform(0.05, 0.25))
        asked = time.perf_counter()
        run = client.post("/workflows/ANSWER/run/async", {"inputMessage": "Hello"}, key)
        delay = model.arrivals.get(timeout=60) - asked
        path = f"/runs/{run['runId']}"
        wait_until(lambda: client.get(path, key)["status"] == "Completed", seconds=30)
        return delay

    first = run_once()  # it loads the model libraries
    return summary([run_once() for _ in range(SAMPLES)]) | {"first_ms": round(first * 1000)}


def approval_to_next_line(port: int, secrets: Secrets) -> Figures:
    """From sending the approval to `request_approval` returning, the approval claimed."""
    person, token = Client(port), bearer(secrets.token)

    def waiting() -> list[Figures]:
        return list(person.get("/api/v1/inbox?state=active&kind=waitpoint", token)["rows"])

    with Signalbox(f"http://{HOST}:{port}", secrets.key) as signalbox, ThreadPoolExecutor() as pool:

        def agent(key: str) -> float:
            decision = signalbox.request_approval(key=key, title="Refund £20", timeout=60)
            carried_on = time.perf_counter()
            expect(bool(decision), "an approval")
            return carried_on

        def approve_once(number: int) -> float:
            carried_on = pool.submit(agent, f"refund-{number}")
            wait_until(lambda: bool(waiting()), seconds=30)
            path = f"/api/v1/waitpoints/{waiting()[0]['source_id']}/approve"
            time.sleep(_pauses.uniform(0.1, 0.3))
            asked = time.perf_counter()
            person.post(path, {}, token)
            return carried_on.result(60) - asked

        return summary([approve_once(number) for number in range(SAMPLES)])
