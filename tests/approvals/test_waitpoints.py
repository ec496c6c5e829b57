"""An agent asks, and what becomes of its request."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import Event
from approvals.models import ApprovalRequest
from engine.feed.track_record import track_record_of
from tests.support.feeds import refusal
from tests.support.work import sweep

REFUND = {"key": "k", "title": "Refund", "tool": "refund", "arguments": {"order": 7, "amount": 10}}
TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"


def post_text(client, path, text):
    return client.post(path, text, content_type="application/json")


def move_to_the_past(field):
    ApprovalRequest.objects.filter(**{f"{field}__isnull": False}).update(
        **{field: timezone.now() - timedelta(hours=2)}
    )


def test_asking_again_finds_the_same_request_even_after_its_decision(api, manager):
    first = api.post("/waitpoints", REFUND)
    manager.approve(first.json()["id"], reason="Fair")
    reordered = {"arguments": {"amount": 10, "order": 7}, "runId": TRACE}

    again = api.post("/waitpoints", REFUND | reordered)

    assert (first.status_code, first.json()["status"]) == (201, "PENDING")
    assert (again.status_code, again.json()["id"]) == (200, first.json()["id"])
    answer = again.json()
    assert (answer["status"], answer["reason"], answer["edited"]) == ("APPROVED", "Fair", False)
    assert answer["decidedBy"] == manager.email
    assert manager.only()["resolved_action"] == "approved"


@pytest.mark.parametrize(
    "change", [{"title": "Other"}, {"arguments": {"order": 7, "amount": 10.0}}, {"approvers": 2}]
)
def test_a_key_cannot_be_reused_for_other_content(api, api_of, other_brain, change):
    api.post("/waitpoints", REFUND)

    assert api.post("/waitpoints", REFUND | change).status_code == 409
    assert api_of(other_brain).post("/waitpoints", REFUND | change).status_code == 201


@pytest.mark.parametrize(
    "bad",
    [
        {"key": " "},
        {"title": "a\0b"},
        {"title": "\ud800"},
        {"approvers": 0},
        {"timeoutSeconds": 10**30},
        {"editable": "no"},
        {"assignedTo": "nobody@acme.example"},
        {"role": "BOSS"},
        {"runId": "abcdefgh"},
        {"schema": {"type": "wholly"}},
        {"schema": {"$ref": "#/$defs/absent"}},
        {"schema": {"$schema": "http://["}},
        {"arguments": json.loads("[" * 70 + "]" * 70)},
    ],
)
def test_a_bad_request_names_its_field_and_raises_nothing(api, manager, bad):
    response = post_text(api, "/waitpoints", json.dumps(REFUND | bad))

    assert refusal(response, 400).startswith(*bad)
    assert manager.rows() == []


def test_a_schema_never_makes_the_server_fetch_anything(api, service):
    schema = {"properties": {"amount": {"$ref": f"{service.url}/amount.json"}}}

    assert "only to itself" in refusal(api.post("/waitpoints", REFUND | {"schema": schema}), 400)
    assert service.requests == []


def test_arguments_come_back_value_for_value(api, manager):
    arguments = (
        r'{"z":12345678901234567890123,"a":[1.0,1e+22,-0.0,0.1,true,null],'
        r'"\u0000":"\u200b\u202e\ud800 sk-ant-a1B2a1B2a1B2a1B2a1B2"}'
    )
    body = f'{{"key":"k","title":"Exact","arguments":{arguments}}}'
    source = post_text(api, "/waitpoints", body).json()["id"]

    assert arguments in manager.get(f"waitpoints/{source}").content.decode()
    post_text(
        manager.client, f"/api/v1/waitpoints/{source}/approve", f'{{"arguments":{arguments}}}'
    )
    answer = api.get(f"/waitpoints/{source}")
    assert arguments in answer.content.decode()
    assert (answer.json()["status"], answer.json()["edited"]) == ("APPROVED", False)


@pytest.mark.parametrize(
    "arguments", ['{"a":1,"a":2}', "0.12345678901234567890123", "1e400", "1e-400", "NaN"]
)
def test_arguments_that_cannot_be_kept_exactly_are_refused(api, arguments):
    body = f'{{"key":"k","title":"Inexact","arguments":{arguments}}}'

    assert "JSON" in refusal(post_text(api, "/waitpoints", body), 400)


def test_a_deadline_holds_with_no_worker_and_is_blamed_on_nobody(manager, ask, heard):
    decided, read, listed = ask(), ask(), ask()
    move_to_the_past("expires_at")

    assert "expired" in refusal(manager.approve(decided), 409)
    answer = heard(read)
    assert (answer["status"], answer["decidedBy"]) == ("EXPIRED", "Signalbox")
    assert "Nobody answered" in answer["reason"]
    assert manager.titles(state="active") == ["Expired unanswered: Refund order 7"] * 3
    assert Event.objects.get(subject_id=listed, verb="expired").actor_kind == "system"


def test_the_worker_expires_what_nobody_looks_at(ask):
    ask()
    move_to_the_past("expires_at")

    sweep("expire waitpoints")

    assert ApprovalRequest.objects.get().status == "EXPIRED"


def test_the_badge_hears_of_an_expiry_even_with_no_worker(manager, ask):
    ask()
    manager.mark(manager.only()["id"], "read")
    move_to_the_past("expires_at")

    assert manager.badge() == 1


def test_a_withdrawn_request_leaves_the_feed_and_cannot_be_decided(api, manager, ask):
    source, decided = ask(), ask()
    manager.reject(decided)

    assert api.delete(f"/waitpoints/{source}").json()["status"] == "WITHDRAWN"
    assert api.delete(f"/waitpoints/{source}").status_code == 200
    assert api.delete(f"/waitpoints/{decided}").status_code == 409
    assert "withdrawn" in refusal(manager.approve(source), 409)
    assert manager.rows(state="active") == []


def test_one_claimant_acts_on_an_approval_and_the_card_follows(api, manager, ask):
    source = ask()

    def post(step, **body):
        return api.post(f"/waitpoints/{source}/{step}", body)

    def progress():
        return manager.only()["payload"]["progress"]

    assert post("claim", claimant="one").status_code == 409
    manager.approve(source)
    assert progress() == "approved, not collected"
    assert post("outcome", ok=True).status_code == 409
    assert post("claim", claimant="one").json() == post("claim", claimant="one").json()
    assert "taken" in refusal(post("claim", claimant="two"), 409)
    assert progress() == "approved, collected"
    assert post("outcome", ok=True, claimant="two").status_code == 409
    assert post("outcome", ok=False, detail="Card expired").status_code == 200
    assert post("outcome", ok=False, detail="Card expired").status_code == 200
    assert post("outcome", ok=True).status_code == 409
    assert progress() == "approved, failed"
    assert manager.only()["payload"]["outcome"] == {"ok": False, "detail": "Card expired"}


def test_an_uncollected_approval_returns_to_the_feed_until_it_is_collected(api, manager, ask):
    late, prompt = ask(), ask()
    manager.approve(late)
    manager.approve(prompt)
    api.post(f"/waitpoints/{prompt}/claim", {"claimant": "one"})
    sweep("return uncollected approvals")
    assert manager.badge() == 0

    move_to_the_past("collect_by")
    sweep("return uncollected approvals")

    card = manager.only(state="unread")
    assert card["title"] == "Approved, not collected: Refund order 7"
    assert (card["attention_class"], card["actions"]) == ("repair", [])
    assert api.post(f"/waitpoints/{late}/claim", {"claimant": "one"}).status_code == 200
    assert manager.rows(state="active") == []
    assert set(manager.titles()) == {"Refund order 7"}


def test_a_run_that_repeats_a_rejected_call_gets_the_same_answer(api, manager, ask, heard):
    call = {"tool": "refund", "arguments": {"amount": 10}, "runId": TRACE}
    first = ask(**call)
    manager.reject(first, reason="Too much")

    answers = [heard(ask(**call)) for _ in range(20)]

    assert {(a["status"], a["reason"], a["repeatOf"]) for a in answers} == {
        ("REJECTED", "Too much", first)
    }
    card = manager.only()
    assert (card["count"], card["state"], card["payload"]["reason"]) == (21, "resolved", "Too much")
    assert heard(ask(**call | {"arguments": {"amount": 5}}))["status"] == "PENDING"
    assert heard(ask(**call | {"runId": "a" * 32}))["status"] == "PENDING"
    move_to_the_past("decided_at")
    assert heard(ask(**call))["status"] == "PENDING"


def test_a_request_finds_its_run_by_any_name_even_before_the_trace_arrives(api, manager, ask):
    early = ask(runId=TRACE.upper())
    assert manager.only()["payload"]["run_id"] is None
    span = {
        "traceId": TRACE,
        "spanId": "00f067aa0ba902b7",
        "name": "agent",
        "attributes": [{"key": "gen_ai.operation.name", "value": {"stringValue": "invoke_agent"}}],
    }
    api.post("/v1/traces", {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]})
    run = api.get(f"/runs/{TRACE}").json()

    for source in (early, ask(runId=run["id"]), ask(runId=run["reference"]), ask(runId=TRACE)):
        assert manager.get(f"waitpoints/{source}").json()["payload"]["run_id"] == run["id"]


def test_a_tools_track_record_counts_decisions_and_grades_each_run_once(api, manager, ask, brain):
    def graded_run(grade):
        run = api.post("/runs", {"workflowCode": "OUTSIDE"}).json()["id"]
        api.put(f"/runs/{run}/grading", {"grading": grade})
        return run

    good, poor = graded_run(90), graded_run(0)
    for run, edit in ((good, None), (good, None), (poor, {"amount": 1})):
        manager.approve(ask(tool="refund", arguments={}, runId=run), arguments=edit)
    manager.reject(ask(tool="refund", runId=graded_run(5)))
    manager.approve(ask(tool="other"))
    ask(tool="refund")

    record = track_record_of(ApprovalRequest.objects.get(status="PENDING"))

    assert vars(record) == {"approved": 3, "edited": 1, "rejected": 1, "graded": 2, "average": 45}
