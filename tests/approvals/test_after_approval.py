"""Until it is claimed an approval can be taken back, and it lapses. Bad endings reach the feed."""

from datetime import timedelta
from functools import partial

import pytest
from django.utils import timezone

from approvals.models import ApprovalRequest
from tests.support.feeds import refusal
from tests.support.racing import at_once
from tests.support.work import sweep


@pytest.fixture
def claim(api):
    return lambda source: api.post(f"/waitpoints/{source}/claim", {"claimant": "one"})


@pytest.fixture
def after(monkeypatch):
    """Moves the clock to so many seconds from the start of the test."""
    began = timezone.now()
    return lambda seconds: monkeypatch.setattr(
        timezone, "now", lambda: began + timedelta(seconds=seconds)
    )


def test_an_unclaimed_approval_can_be_rejected(
    manager, colleague, feed_of, member, ask, heard, claim
):
    source = ask()
    manager.approve(source)
    assert manager.only()["payload"]["revocable"]

    assert feed_of(member("MEMBER")).reject(source).status_code == 403
    assert colleague.reject(source, reason="Wrong order.").json()["status"] == "REJECTED"

    assert "REJECTED" in refusal(claim(source), 409)
    assert (heard(source)["decidedBy"], heard(source)["reason"]) == (
        colleague.email,
        "Wrong order.",
    )
    assert manager.only(state="resolved")["resolved_action"] == "rejected"


def test_an_unclaimed_approval_can_be_withdrawn(api, manager, ask, claim):
    source = ask()
    manager.approve(source)

    assert api.delete(f"/waitpoints/{source}").json()["status"] == "WITHDRAWN"
    assert "WITHDRAWN" in refusal(claim(source), 409)


def test_a_claimed_approval_is_final(api, manager, ask, heard, claim, after):
    source = ask(timeoutSeconds=60)
    manager.approve(source)
    claim(source)

    assert "has claimed it" in refusal(manager.reject(source), 409)
    assert api.delete(f"/waitpoints/{source}").status_code == 409
    after(3600)
    assert heard(source)["status"] == "APPROVED"


def test_an_answer_neither_lapses_nor_can_be_taken_back(manager, ask, heard, after):
    source = ask("escalations", timeoutSeconds=60)
    manager.resolve(source, resolution="Blue")
    after(3600)

    assert manager.resolve(source, "reject").status_code == 409
    assert heard(source)["status"] == "APPROVED"


@pytest.mark.parametrize(("approved_at", "lapses_at"), [(10, 100), (95, 125)])
def test_an_approval_lapses_at_its_deadline_but_not_within_thirty_seconds(
    approved_at, lapses_at, manager, ask, heard, claim, after
):
    after(0)
    source = ask(timeoutSeconds=100)
    after(approved_at)
    manager.approve(source, reason="Fine.")

    after(lapses_at - 1)
    assert heard(source)["status"] == "APPROVED"
    after(lapses_at)
    assert "EXPIRED" in refusal(claim(source), 409)
    assert (heard(source)["status"], heard(source)["claimed"]) == ("EXPIRED", False)
    assert heard(source)["decidedBy"] == manager.email
    assert heard(source)["reason"].endswith("Fine.")
    assert manager.titles(state="unread") == ["Approved, but it lapsed: Refund order 7"]


def test_a_lapse_does_not_bring_back_what_someone_has_put_away(manager, ask, heard, after):
    source = ask(timeoutSeconds=3600)
    manager.approve(source)
    after(600)
    sweep("return uncollected approvals")
    manager.mark(manager.only(state="active")["id"], "resolved")
    after(4000)

    assert (heard(source)["status"], manager.rows(state="active")) == ("EXPIRED", [])


def test_a_request_that_expires_unanswered_comes_back_as_news(manager, ask, after):
    ask(timeoutSeconds=60)
    manager.mark(manager.only()["id"], "read")
    after(120)

    card = manager.only(state="unread")
    assert card["title"] == "Expired unanswered: Refund order 7"
    assert (card["blocking"], card["source_missing"]) == (False, True)
    assert manager.mark(card["id"], "resolved").status_code == 200


@pytest.mark.parametrize("ok", [True, False])
def test_an_approved_action_comes_back_only_if_it_failed(ok, api, manager, ask, claim):
    source = ask()
    manager.approve(source)
    claim(source)

    api.post(f"/waitpoints/{source}/outcome", {"ok": ok, "detail": "Card declined"})

    expected = [] if ok else ["Approved, but it failed: Refund order 7"]
    assert manager.titles(state="unread") == expected


@pytest.mark.django_db(transaction=True)
def test_of_a_claim_and_a_rejection_at_once_exactly_one_wins(manager, ask, claim):
    for _ in range(5):
        source = ask()
        manager.approve(source)

        answers = at_once([partial(claim, source), partial(manager.reject, source)])

        assert sorted(answer.status_code for answer in answers) == [200, 409]
        request = ApprovalRequest.objects.get(id=source)
        assert (request.status == "REJECTED") != (request.claimed_at is not None)
