"""Long polls, against a real server."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.support.inbox import body_of

BIG = 12345678901234567890123
# Far longer than the client waits, so a poll that is not woken fails.
WAIT = {"wait": 120}


@pytest.fixture
def tenant(server):
    return server.tenant()


def ask(agent, **fields):
    return agent.post("/waitpoints", json={"key": "k", "title": "Refund"} | fields).json()["id"]


def test_more_polls_than_the_server_has_threads_all_hear_the_decision(server, tenant):
    with tenant.http() as agent, tenant.http(tenant.tokens["owner"]) as person:
        source = ask(agent, arguments={"order": BIG})
        polls = [HTTPConnection("127.0.0.1", server.port, timeout=60) for _ in range(40)]
        for poll in polls:
            poll.request("GET", f"/waitpoints/{source}?wait=120", headers=dict(agent.headers))
        assert agent.get(f"/waitpoints/{source}").json()["status"] == "PENDING"

        person.post(f"/api/v1/waitpoints/{source}/approve")

    for poll in polls:
        with closing(poll):
            answer = json.load(poll.getresponse())
        assert (answer["status"], answer["arguments"]) == ("APPROVED", {"order": BIG})


def test_no_decision_is_missed_however_it_falls_against_the_poll(tenant):
    with tenant.http() as agent, tenant.http(tenant.tokens["owner"]) as person:
        for key in range(10):
            source = ask(agent, key=str(key))
            with ThreadPoolExecutor(1) as thread:
                thread.submit(person.post, f"/api/v1/waitpoints/{source}/reject")
                assert (
                    agent.get(f"/waitpoints/{source}", params=WAIT).json()["status"] == "REJECTED"
                )
        assert agent.get(f"/waitpoints/{source}", params=WAIT).json()["status"] == "REJECTED"


def test_a_poll_ends_at_its_own_limit_or_at_the_deadline(tenant):
    with tenant.http() as agent:
        patient, hurried = ask(agent), ask(agent, key="soon", timeoutSeconds=1)

        assert agent.get(f"/waitpoints/{patient}?wait=0.05").json()["status"] == "PENDING"
        assert agent.get(f"/waitpoints/{patient}?wait=soon").status_code == 400
        assert agent.get(f"/waitpoints/{hurried}", params=WAIT).json()["status"] == "EXPIRED"


def test_a_key_revoked_during_its_poll_does_not_hear_the_decision(server, tenant):
    with tenant.http() as agent, tenant.http(tenant.tokens["owner"]) as person:
        source = ask(agent)
        with closing(HTTPConnection("127.0.0.1", server.port, timeout=60)) as poll:
            poll.request("GET", f"/waitpoints/{source}?wait=120", headers=dict(agent.headers))
            assert agent.get(f"/waitpoints/{source}").status_code == 200

            server.call("tests.support.shortcuts.revoke_keys", organisation=tenant.organisation)
            person.post(f"/api/v1/waitpoints/{source}/approve")

            assert b"APPROVED" not in poll.getresponse().read()
        assert agent.get(f"/waitpoints/{source}").status_code == 401


def test_a_decision_between_the_first_read_and_the_subscription_is_heard(api, manager):
    source = api.post("/waitpoints", {"key": "k", "title": "May I?"}).json()["id"]
    poll = api.get(
        f"/waitpoints/{source}", WAIT
    )  # It has read the request, and is not yet listening.
    assert poll.streaming

    manager.approve(source)

    assert body_of(poll)["status"] == "APPROVED"
