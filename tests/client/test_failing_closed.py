"""Against a stand-in server that misbehaves, a guarded function never runs."""

import asyncio
import threading

import pytest

from signalbox import AsyncSignalbox, Denied, Refused, Signalbox, SignalboxError, asking

APPROVED = {"id": "w1", "status": "APPROVED", "arguments": {"amount": 5}}
PENDING = APPROVED | {"status": "PENDING"}


def hang(request):
    threading.Event().wait(0.5)


def approve_but(path, response):
    return lambda request: response if request.path.endswith(path) else (200, APPROVED)


MISBEHAVIOUR = {
    "hangs": hang,
    "hangs up": lambda request: None,
    "fails": lambda request: (500, APPROVED),
    "sends a page": lambda request: (200, "<html>APPROVED</html>"),
    "sends a list": lambda request: (200, [APPROVED]),
    "sends an unknown status": lambda request: (200, APPROVED | {"status": "ALLOWED"}),
    "sends a status of another type": lambda request: (200, APPROVED | {"status": [True]}),
    "never decides": lambda request: (200, PENDING),
    "fails while we wait": lambda r: (201, PENDING) if r.method == "POST" else (503, APPROVED),
    "fails the claim": approve_but("/claim", (500, {})),
}


@pytest.fixture
def ran():
    return []


def guarded(service, ran, *, asynchronous=False):
    # Only a hang is cut short, or a busy machine would turn every other answer into one.
    seconds = 0.1 if service.respond is hang else 60
    box = Signalbox(service.url, "key", patience=0.05, request_timeout=seconds)

    def refund(amount):
        ran.append(amount)
        return "done"

    async def refund_async(amount):
        return refund(amount)

    if asynchronous:
        return lambda amount: asyncio.run(box.guard(timeout=0)(refund_async)(amount))
    return box.guard(timeout=0)(refund)


@pytest.mark.parametrize("asynchronous", [False, True])
@pytest.mark.parametrize("fault", MISBEHAVIOUR)
def test_the_function_does_not_run_when_the_server(service, ran, monkeypatch, fault, asynchronous):
    monkeypatch.setattr(asking, "GRACE_SECONDS", 0)
    service.respond = MISBEHAVIOUR[fault]

    with pytest.raises(Denied) as denial:
        guarded(service, ran, asynchronous=asynchronous)(5)

    assert denial.value.decision.status == "UNAVAILABLE"
    assert not denial.value.decision
    assert ran == []


def test_a_redirect_is_not_followed(service, ran):
    service.respond = lambda request: (307, "", {"Location": f"{service.url}/elsewhere"})

    with pytest.raises(Refused, match="moved"):
        guarded(service, ran)(5)

    assert (len(service.requests), ran) == (1, [])


def test_a_result_is_not_lost_when_its_outcome_cannot_be_reported(service, ran, caplog):
    service.respond = approve_but("/outcome", (500, {}))

    assert guarded(service, ran)(5) == "done"
    assert "was not recorded" in caplog.text


def test_a_claim_whose_reply_is_lost_is_repeated_by_the_same_claimant(service):
    replies = iter([(200, APPROVED), None, (200, APPROVED)])
    service.respond = lambda request: next(replies)

    assert Signalbox(service.url, "key").request_approval(key="k", title="Refund")

    _, lost, repeated = service.requests
    assert lost.json == repeated.json


def test_a_record_whose_reply_is_lost_is_sent_again_under_the_same_key(service):
    replies = iter([None, (429, {}), (201, {"id": "r1"})])
    service.respond = lambda request: next(replies)

    assert asyncio.run(AsyncSignalbox(service.url, "key").record_run("bot")) == {"id": "r1"}
    assert len({request.headers["Idempotency-Key"] for request in service.requests}) == 1


def test_a_misspelt_option_is_refused_before_anything_is_asked(service):
    with pytest.raises(TypeError, match="aprovers"):
        Signalbox(service.url, "key").request_approval(key="k", title="Refund", aprovers=2)

    assert service.requests == []


def test_arguments_that_json_cannot_carry_are_refused(service):
    with pytest.raises(SignalboxError, match="Can't send"):
        Signalbox(service.url, "key").request_approval(
            key="k", title="Refund", arguments={"amount": float("nan")}
        )


@pytest.mark.parametrize(
    ("url", "token", "complaint"),
    [
        ("localhost:8000", "key", "not a server address"),
        ("http://127.0.0.1:port", "key", "not a server address"),
        ("http://127.0.0.1:8000", "sec\nret", "characters that no token has"),
        ("http://127.0.0.1:8000", None, "Set SIGNALBOX_TOKEN"),
    ],
)
def test_unusable_settings_say_what_is_wrong(url, token, complaint):
    with pytest.raises(SignalboxError, match=complaint):
        Signalbox(url, token)


def test_no_approval_of_a_batch_is_used_up_while_another_is_undecided(service):
    replies = iter([(201, APPROVED), (201, PENDING), (401, {"error": "Revoked."})])
    service.respond = lambda request: next(replies)
    batch = [{"key": key, "title": "Refund"} for key in "ab"]

    with pytest.raises(Refused):
        Signalbox(service.url, "key").request_approvals(batch)

    assert [request.method for request in service.requests] == ["POST", "POST", "GET"]
