"""Between an approval and its claim, and when an agent stops waiting."""

import asyncio
import os
import signal
import subprocess
import sys

import anyio
import pytest

from signalbox import AsyncSignalbox, Refused, Signalbox, asking
from tests.client.cancelling import cancellable
from tests.support.command_line import in_background
from tests.support.server import ROOT

APPROVED = {"id": "w1", "status": "APPROVED", "arguments": {"amount": 5}, "revision": 1}
PENDING = APPROVED | {"status": "PENDING"}
CONFLICT = (409, {"error": "It can't be claimed."})


def ask(service, *replies, **options):
    script = iter(replies)
    service.respond = lambda request: next(script)
    return Signalbox(service.url, "key").request_approval(key="k", title="Refund", **options)


def status_of(operator, card):
    return operator.agent.get(f"/waitpoints/{card['source_id']}").json()["status"]


@pytest.fixture
def unclaimed(operator, box):
    """An agent that waits for two decisions, the card that is approved, and the one that isn't."""
    batch = [{"key": key, "title": key} for key in "ab"]
    agent = in_background(box.request_approvals, batch)
    second, first = operator.items("waitpoint", 2, unless=agent)
    operator.approve(first)
    return agent, first, second


def test_an_approval_that_a_person_takes_back_is_a_rejection(operator, unclaimed):
    agent, first, second = unclaimed
    assert "take it back with `signalbox waitpoint reject" in operator.run(
        "inbox", "get", first["id"]
    )

    assert "is REJECTED" in operator.reject(first, "Wrong order.")
    operator.approve(second)

    taken_back, kept = agent.result()
    assert (taken_back.status, taken_back.reason, kept.status) == (
        "REJECTED",
        "Wrong order.",
        "APPROVED",
    )


def test_an_approval_that_is_withdrawn_is_reported_so(operator, unclaimed):
    agent, first, second = unclaimed

    assert operator.agent.delete(f"/waitpoints/{first['source_id']}").is_success
    operator.approve(second)

    assert [decision.status for decision in agent.result()] == ["WITHDRAWN", "APPROVED"]


@pytest.mark.parametrize("status", ["REJECTED", "WITHDRAWN", "EXPIRED"])
def test_a_refused_claim_is_reported_with_the_true_status_and_reason(service, status):
    ended = APPROVED | {"status": status, "reason": "It lapsed."}

    decision = ask(service, (200, APPROVED), CONFLICT, (200, ended))

    assert (decision.status, decision.reason, decision.claimant) == (status, "It lapsed.", None)
    assert "Nobody answered" not in decision.message


def test_an_approval_that_is_pending_again_is_waited_for_and_its_claim_is_acted_on(service):
    again = APPROVED | {"revision": 2}
    claimed = again | {"arguments": {"amount": 3}, "edited": True, "claimed": True}
    replies = [(200, PENDING | {"revision": 2}), (200, again), (200, claimed)]

    decision = ask(service, (200, APPROVED), CONFLICT, *replies)

    assert (decision.status, decision.arguments) == ("APPROVED", {"amount": 3})


def test_a_claim_that_is_refused_for_another_reason_is_an_error_and_not_taken(service):
    with pytest.raises(Refused, match="can't be claimed"):
        ask(service, (200, APPROVED), CONFLICT, (200, APPROVED), CONFLICT)


def test_a_client_that_gives_up_withdraws_its_request(service, monkeypatch):
    monkeypatch.setattr(asking, "GRACE_SECONDS", 0)

    decision = ask(service, (201, PENDING), (200, PENDING), (200, {}), timeout=0)

    assert decision.status == "UNAVAILABLE"
    assert [request.method for request in service.requests] == ["POST", "GET", "DELETE"]


@pytest.mark.parametrize("allowed", [0, 1, 2], ids=["asking", "waiting", "claiming"])
def test_a_key_without_the_scope_gets_one_clear_error(service, allowed):
    forbidden = (403, {"error": "This key may not ask."})

    with pytest.raises(Refused, match="403 This key may not ask"):
        ask(service, *[(201, PENDING), (200, APPROVED)][:allowed], forbidden)

    assert len(service.requests) == allowed + 1


def test_cancelling_withdraws_what_was_approved_but_not_what_a_restart_can_find(operator):
    box = AsyncSignalbox(operator.tenant.url, operator.tenant.key)
    batch = [{"key": key, "title": key} for key in "ab"]

    with cancellable(box.request_approvals(batch)) as agent:
        approved, undecided = operator.items("waitpoint", 2, unless=agent)
        operator.approve(approved)

    assert (status_of(operator, approved), status_of(operator, undecided)) == (
        "WITHDRAWN",
        "PENDING",
    )


def test_a_call_without_a_key_is_withdrawn_when_its_scope_is_cancelled(operator, box):
    @box.guard()
    async def refund(amount):
        return amount

    async def main():
        async with anyio.create_task_group() as group:
            group.start_soon(refund, 40)
            card = await asyncio.to_thread(operator.card)
            group.cancel_scope.cancel()
        return card

    assert status_of(operator, in_background(asyncio.run, main()).result()) == "WITHDRAWN"


def test_a_call_without_a_key_is_withdrawn_on_ctrl_c(operator):
    program = (
        "import signal, signalbox; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "signalbox.Signalbox().request_approval(title='Refund')"
    )
    environment = os.environ | {
        "SIGNALBOX_URL": operator.tenant.url,
        "SIGNALBOX_TOKEN": operator.tenant.key,
        "PYTHONPATH": str(ROOT / "client"),
    }
    with subprocess.Popen([sys.executable, "-c", program], env=environment) as agent:
        card = operator.card()
        agent.send_signal(signal.SIGINT)

    assert status_of(operator, card) == "WITHDRAWN"
