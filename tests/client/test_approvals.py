import asyncio
import signal
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import pytest

from signalbox import AsyncSignalbox, Denied, Refused, Signalbox
from tests.support.command_line import in_background
from tests.support.server import eventually

REFUND = {"key": "refund-17", "title": "Refund A-17", "tool": "refund"}


def test_an_approval_returns_the_arguments_value_for_value(operator, box):
    arguments = {"amount": 0, "account": 2**70, "rate": 0.1, "note": "\u202e", "to": [None, False]}
    agent = in_background(box.request_approval, **REFUND, arguments=arguments)
    operator.approve(operator.card(agent))

    decision = agent.result()
    assert decision
    assert (decision.arguments, decision.edited) == (arguments, False)
    assert decision.decided_by == operator.tenant.emails["owner"]


def test_the_async_client_gets_a_rejection_with_its_reason(operator):
    box = AsyncSignalbox(operator.tenant.url, operator.tenant.key)
    agent = in_background(asyncio.run, box.request_approval(**REFUND))
    operator.reject(operator.card(agent), "Already refunded.")

    decision = agent.result()
    assert not decision
    assert (decision.status, decision.reason) == ("REJECTED", "Already refunded.")


def test_an_unanswered_request_expires_and_blames_nobody(box):
    decision = box.request_approval(**REFUND, timeout=1)

    assert (decision.approved, decision.status) == (False, "EXPIRED")
    assert "Nobody answered" in decision.message


def test_one_approval_lets_one_of_two_workers_go_ahead(operator, box):
    workers = {
        name: in_background(box.request_approval, **REFUND, claimant=name) for name in ("a", "b")
    }
    operator.approve(operator.card())

    by_status = {worker.result().status: name for name, worker in workers.items()}
    assert set(by_status) == {"APPROVED", "TAKEN"}
    assert box.request_approval(**REFUND, claimant=by_status["APPROVED"])
    assert box.request_approval(**REFUND).status == "TAKEN"
    assert len(operator.json("inbox", "list", "--state", "all")) == 1


def test_a_replay_is_told_that_the_call_has_run_and_does_not_run_it_again(operator, box):
    ran = []
    refund = box.guard(key="refund-17")(lambda amount: ran.append(amount))
    agent = in_background(refund, 40)
    operator.approve(operator.card(agent))
    agent.result()

    with pytest.raises(Denied, match="already run, and succeeded"):
        refund(40)

    assert ran == [40]
    assert len(operator.json("inbox", "list", "--state", "all")) == 1


def test_a_key_cannot_carry_an_approval_over_to_other_arguments(operator, box):
    operator.ask(**REFUND, arguments={"amount": 1})
    operator.approve(operator.card())

    with pytest.raises(Refused) as refusal:
        box.request_approval(**REFUND, arguments={"amount": 1000})

    assert refusal.value.status == 409


def test_a_waiting_agent_rides_out_a_killed_server(operator, server, caplog):
    caplog.set_level("INFO", logger="httpx2")
    with server.twin() as twin:
        box = Signalbox(twin.start("--no-worker").url, operator.tenant.key, patience=0)
        agent = in_background(box.request_approval, **REFUND)
        card = operator.card(agent)
        # The card is stored before the agent hears so, and only then does it begin to wait.
        eventually(lambda: f"POST {twin.url}/waitpoints" in caplog.text)

        twin.stop(signal.SIGKILL)
        twin.start("--no-worker")
        operator.approve(card)

        assert agent.result()


def test_an_escalation_returns_the_answer(operator, box):
    agent = in_background(box.escalate, key="which", title="Which warehouse?")
    [item] = operator.items("escalation", unless=agent)
    operator.run(
        "escalation", "resolve", item["source_id"], "--action=approve", "--resolution=Leeds"
    )

    assert agent.result().reason == "Leeds"
    assert box.escalate(key="which", title="Which warehouse?").reason == "Leeds"


def test_a_guarded_function_runs_with_the_edit_and_reports_success(operator, box):
    @box.guard(title="Refund {amount} on {order}", hide=["password"])
    def refund(order, amount, password, notify=True):
        return order, amount, password

    agent = in_background(refund, "A-17", 40, "open sesame")
    card = operator.card(agent)
    assert card["title"] == "Refund 40 on A-17"
    assert card["payload"]["arguments"] == {"order": "A-17", "amount": 40, "notify": True}
    assert "sesame" not in str(card)

    mistyped = '{"order": "A-17", "amount": "ten", "notify": true}'
    approve = ("waitpoint", "approve", card["source_id"], "--yes")
    assert "amount" in operator.refused(*approve, "--arguments", mistyped)
    operator.approve(card, {"order": "A-17", "amount": 25, "notify": True})

    assert agent.result() == ("A-17", 25, "open sesame")
    assert operator.outcome_of(card)["ok"] is True


def test_a_guarded_coroutine_that_raises_reports_its_failure(operator, box):
    @box.guard()
    async def refund(amount):
        raise ConnectionError("The bank is closed.\0")

    agent = in_background(asyncio.run, refund(40))
    operator.approve(card := operator.card(agent))

    assert isinstance(agent.exception(), ConnectionError)
    assert "The bank is closed." in operator.outcome_of(card)["detail"]


def test_a_rejected_call_raises_with_the_reason_and_does_not_run(operator, box):
    ran = []
    agent = in_background(box.guard()(lambda amount: ran.append(amount)), 40)
    operator.reject(operator.card(agent), "Too much.")

    assert isinstance(agent.exception(), Denied)
    assert "Too much." in str(agent.exception())
    assert ran == []


@dataclass
class Payment:
    amount: Decimal


def test_values_that_are_not_json_are_shown_but_cannot_be_edited(operator, box):
    payment = Payment(Decimal("9.90"))
    agent = in_background(box.guard()(lambda payment: payment), payment)
    card = operator.card(agent)
    operator.approve(card)

    assert card["payload"]["arguments"] == {"payment": {"amount": "9.90"}}
    assert card["payload"]["editable"] is False
    assert agent.result() is payment


def test_an_object_that_changes_while_it_waits_is_not_acted_on(operator, box):
    payment = Payment(Decimal(1))
    agent = in_background(box.guard()(lambda payment: payment), payment)
    card = operator.card(agent)
    payment.amount = Decimal(1000)
    operator.approve(card)

    assert "changed while the call waited" in str(agent.exception())


def test_a_request_takes_a_decimal_and_a_date_and_gives_them_back(operator, box):
    arguments = {"amount": Decimal("9.90"), "on": date(2027, 3, 4)}
    agent = in_background(box.request_approval, **REFUND, arguments=arguments)
    operator.approve(card := operator.card(agent))

    assert card["payload"]["arguments"] == {"amount": "9.90", "on": "2027-03-04"}
    assert card["payload"]["editable"] is False
    assert agent.result().arguments == arguments


def test_hiding_a_parameter_that_does_not_exist_is_an_error(box):
    with pytest.raises(TypeError, match="pasword"):
        box.guard(hide=["pasword"])(lambda password: None)


def test_a_run_is_recorded_once_and_a_grade_of_zero_is_a_grade(operator, box):
    run = box.record_run("refunds", input="Hello", response="Go away", key="run-1")
    entry = box.file_entry(title="Rude reply", body="It told the customer to go away.")
    graded = box.set_grade(run["reference"], 0, entry=entry["reference"])

    assert box.record_run("refunds", input="Hello", response="Go away", key="run-1") == run
    assert (graded["grading"], graded["inboxEntryReference"]) == (0, entry["reference"])
    assert len(operator.json("run", "list")) == 1


def test_async_calls_share_a_connection_within_a_block(operator, caplog):
    async def record():
        async with AsyncSignalbox(operator.tenant.url, operator.tenant.key) as box:
            return [await box.record_run("refunds") for _ in range(3)]

    with caplog.at_level("DEBUG", logger="httpcore2.connection"):
        assert len(asyncio.run(record())) == 3

    assert caplog.text.count("connect_tcp.started") == 1
