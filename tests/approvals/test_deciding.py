"""Who may decide, and what a decision binds."""

from functools import partial

import pytest

from accounts.actor import Actor
from accounts.models import Event
from accounts.operations.organisations import set_brain_owner, set_second_approver_rule
from approvals.operations.assigning import assign_request
from approvals.operations.credentials import remove_credential, set_credential
from approvals.queries.requests import find_waitpoint
from core.errors import Forbidden
from engine.decisions import approve
from inbox.models import Task
from tests.support.feeds import refusal
from tests.support.racing import at_once
from workflows.models import Run

AMOUNT = {
    "arguments": {"amount": 10},
    "schema": {"type": "object", "properties": {"amount": {"type": "integer"}}},
}


def test_managers_decide_anything_members_their_own_and_viewers_nothing(
    feed_of, member, manager, ask
):
    junior, viewer = feed_of(member("MEMBER")), feed_of(member("VIEWER"))

    assert junior.approve(ask()).status_code == 403
    assert junior.reject(ask(role="MEMBER")).status_code == 403
    assert viewer.approve(ask(assignedTo=viewer.email)).status_code == 403
    assert junior.approve(ask(assignedTo=junior.email)).status_code == 200
    assert manager.approve(ask(assignedTo=junior.email)).status_code == 200


def test_only_a_person_decides(approving_api, brain, ask, heard):
    source = ask()

    assert approving_api.post(f"/api/v1/waitpoints/{source}/approve").status_code == 401
    with pytest.raises(Forbidden):
        approve(actor=Actor.system(brain), source_id=source)
    assert heard(source)["status"] == "PENDING"


def test_a_get_decides_nothing(manager, ask, heard):
    source = ask()

    assert manager.get(f"waitpoints/{source}/approve").status_code == 405
    assert heard(source)["status"] == "PENDING"


def test_assigning_moves_the_item_and_the_right_to_decide(feed_of, member, manager, ask):
    junior, actor, source = feed_of(member("MEMBER")), Actor.of_member(manager.member), ask()
    junior.mark(junior.only()["id"], "read")

    assign_request(actor=actor, request=find_waitpoint(actor, source), email=junior.email)

    assert manager.rows() == []
    assert junior.only(state="unread")["target_user_id"] == str(junior.member.user_id)
    assert junior.approve(source).status_code == 200


def test_an_edit_reaches_the_agent_marked_as_an_edit(manager, ask, heard):
    source = ask(**AMOUNT)

    manager.approve(source, revision=1, arguments={"amount": 5})

    answer = heard(source)
    assert (answer["arguments"], answer["edited"], answer["revision"]) == ({"amount": 5}, True, 2)
    assert manager.only()["payload"]["original_arguments"] == {"amount": 10}


@pytest.mark.parametrize(
    ("request_", "edit", "error"),
    [
        (AMOUNT, {"amount": "ten"}, "arguments.amount: 'ten' is not of type 'integer'"),
        ({"arguments": {"amount": 1}, "editable": False}, {"amount": True}, "not edited"),
        ({"arguments": {}}, [1], "JSON object"),
        ({"schema": {"pattern": "^[a-z]+$"}}, "A1", "does not match"),
        ({"schema": {"$ref": "#"}}, {}, "can't be checked"),
        ({"schema": {"patternProperties": {"^a": {}}}}, {}, "can't be checked"),
        ({"schema": {"$defs": {"n": {"maximum": 5}}, "$ref": "#/$defs/n"}}, 6, "maximum"),
    ],
)
def test_a_refused_edit_leaves_the_request_waiting(manager, ask, heard, request_, edit, error):
    source = ask(**request_)

    assert error in refusal(manager.approve(source, arguments=edit), 400)
    assert (heard(source)["status"], heard(source)["revision"]) == ("PENDING", 1)


@pytest.mark.parametrize(
    "slow",
    [
        {"pattern": "^(a|aa)+$"},
        {
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "$ref": "#/$defs/40",
            "$defs": {"0": {}}
            | {str(n + 1): {"allOf": [{"$ref": f"#/$defs/{n}"}] * 2} for n in range(40)},
        },
    ],
)
def test_checking_an_edit_gives_up_on_a_schema_that_would_never_finish(
    manager, ask, monkeypatch, slow
):
    monkeypatch.setattr("approvals.schemas.SCHEMA_SECONDS", 0.05)

    answer = manager.approve(ask(schema=slow), arguments="a" * 80 + "!")

    assert "can't be checked" in refusal(answer, 400)


def test_two_approvers_are_two_people_and_an_edit_voids_a_signature(manager, colleague, ask, heard):
    source = ask(approvers=2, **AMOUNT)

    assert manager.approve(source).json()["status"] == "PENDING"
    assert "someone else" in refusal(manager.approve(source), 409)
    assert colleague.approve(source, arguments={"amount": 1000}).json()["signed_by"] == [
        colleague.email
    ]
    assert "revision 2" in refusal(manager.approve(source, revision=1), 409)
    assert heard(source)["status"] == "PENDING"
    assert manager.approve(source, revision=2).json()["status"] == "APPROVED"
    assert heard(source)["decidedBy"] == f"{colleague.email} and {manager.email}"


def test_after_the_assignee_signs_the_managers_are_asked(feed_of, member, manager, ask, heard):
    junior = feed_of(member("MEMBER"))
    source = ask(approvers=2, assignedTo=junior.email)
    assert manager.rows() == []

    junior.approve(source)

    assert manager.only()["payload"]["signed_by"] == [junior.email]
    manager.reject(source)
    assert heard(source)["status"] == "REJECTED"


def test_a_task_is_decided_by_its_reference(manager, waiting_task):
    task = waiting_task()
    card = manager.only()
    assert (card["kind"], card["source_id"], card["source_missing"]) == ("waitpoint", task, False)
    assert manager.mark(card["id"], "resolved").status_code == 409
    assert manager.approve(task, revision=7).status_code == 409
    assert manager.approve(task, arguments={"workflow": "OTHER"}).status_code == 400

    answer = manager.approve(task, revision=1, arguments={"action": "Be kind"}, reason="Gently")

    assert answer.json()["status"] == "RUNNING"
    approved = Task.objects.get()
    assert (approved.run.input, approved.expert_opinion) == ("Be kind", "Gently")
    assert manager.only()["resolved_action"] == "approved"


def test_after_a_tasks_assignee_signs_the_managers_are_asked(
    api, feed_of, member, manager, waiting_task
):
    junior, task = feed_of(member("MEMBER")), waiting_task(approvers=2)
    api.post("/tools/assign_task_to_user", {"task_reference": task, "email": junior.email})
    assert manager.rows() == []

    assert junior.approve(task).json()["status"] == "AWAITING_APPROVAL"

    assert manager.approve(manager.only()["source_id"]).json()["status"] == "RUNNING"


def test_rejecting_a_task_cancels_it_with_the_reason(manager, waiting_task):
    assert manager.reject(waiting_task(), reason="Not now").json()["status"] == "CANCELLED"
    assert Task.objects.get().reason == "Not now"


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("subject", ["waitpoint", "task"])
def test_of_eight_racing_decisions_one_wins_and_the_rest_are_told_who(
    feed_of, member, brain, ask, waiting_task, subject
):
    people = [feed_of(member("MANAGER")) for _ in range(8)]
    source = ask() if subject == "waitpoint" else waiting_task()
    # A rejection that came second would take back an approved call, so calls race like with like.
    verbs = ["approved", "rejected"] * 4 if subject == "task" else ["approved"] * 8
    decisions = [
        p.approve if v == "approved" else p.reject for p, v in zip(people, verbs, strict=True)
    ]

    answers = at_once([lambda decide=decide: decide(source) for decide in decisions])

    statuses = [answer.status_code for answer in answers]
    assert sorted(statuses) == [200] + [409] * 7
    won = statuses.index(200)
    for loser in answers[:won] + answers[won + 1 :]:
        assert f"{verbs[won]} by {people[won].email}" in loser.json()["error"]
    assert Event.objects.filter(verb__in=verbs).count() == 1
    assert Run.objects.count() == (subject == "task" and verbs[won] == "approved")
    assert people[0].only()["resolved_action"] == verbs[won]


@pytest.mark.django_db(transaction=True)
def test_a_rejection_that_races_approvals_of_a_call_has_the_last_word(
    feed_of, member, brain, ask, heard
):
    refuser, *approvers = [feed_of(member("MANAGER")) for _ in range(4)]
    source = ask()

    refused, *others = at_once(
        [partial(refuser.reject, source), *(partial(each.approve, source) for each in approvers)]
    )

    assert refused.status_code == 200
    assert [answer.status_code for answer in others].count(200) <= 1
    assert (heard(source)["status"], heard(source)["decidedBy"]) == ("REJECTED", refuser.email)


@pytest.mark.django_db(transaction=True)
def test_racing_agents_share_one_request_and_only_one_claims_it(api_of, brain, manager):
    agents = [api_of(brain) for _ in range(8)]

    asked = at_once(
        [lambda a=a: a.post("/waitpoints", {"key": "k", "title": "Refund"}) for a in agents]
    )
    source = manager.only()["source_id"]
    manager.approve(source)
    claims = at_once(
        [
            lambda a=a: a.post(f"/waitpoints/{source}/claim", {"claimant": str(id(a))})
            for a in agents
        ]
    )

    assert sorted(answer.status_code for answer in asked) == [200] * 7 + [201]
    assert sorted(answer.status_code for answer in claims) == [200] + [409] * 7


def test_a_question_gets_its_answer(api, manager, ask):
    source = ask("escalations", type="QUESTION", title="Which address?")
    assert (manager.only()["kind"], manager.only()["attention_class"]) == ("escalation", "input")
    assert "second_approver_required" not in manager.only()
    assert manager.resolve(ask()).status_code == 404

    manager.resolve(source, resolution="The newer one")

    answer = api.get(f"/escalations/{source}").json()
    assert (answer["status"], answer["reason"]) == ("APPROVED", "The newer one")
    assert manager.resolve(source, "reject").status_code == 409


def test_the_need_for_a_second_approver_is_worked_out_when_it_is_read(feed_of, owner, ask):
    boss, admin = feed_of(owner), Actor.of_member(owner)
    source = ask("escalations", type="CREDENTIAL", credential="stripe")

    def rule():
        card = boss.only()
        flags = [card[f"second_approver_{n}"] for n in ("required", "by_workspace", "by_tier")]
        return *flags, card["security_level_label"]

    assert rule() == (True, False, True, "L4 · critical")
    assert "second approver" in refusal(boss.resolve(source), 403)
    assert boss.approve(source).status_code == 403
    set_credential(actor=admin, name="stripe", level=2)
    assert rule() == (False, False, False, "L2 · medium")
    set_second_approver_rule(actor=admin, required=True)
    assert rule() == (True, True, False, "L2 · medium")
    assert boss.resolve(source).status_code == 403
    set_second_approver_rule(actor=admin, required=False)
    assert boss.resolve(source).status_code == 200
    remove_credential(actor=admin, name="stripe")
    assert rule()[0] is True


def test_the_rule_binds_only_approvals_by_whoever_owns_the_brain_now(
    feed_of, owner, manager, brain, ask
):
    set_brain_owner(actor=Actor.of_member(owner), brain=brain, email=manager.email)
    first, second = (ask("escalations", type="CREDENTIAL", credential="db") for _ in range(2))

    assert manager.resolve(first).status_code == 403
    assert feed_of(owner).resolve(first).status_code == 200
    assert manager.resolve(second, "reject").status_code == 200


def test_a_credential_escalation_never_carries_a_value(api, manager, ask):
    secret = "sk_live_" + "a1B2" * 6
    request = {"key": "k", "title": "May I?", "type": "CREDENTIAL"}

    for fields in ({}, {"credential": secret}, {"credential": "stripe", "value": secret}):
        assert secret not in refusal(api.post("/escalations", request | fields), 400)
    source = ask("escalations", type="CREDENTIAL", credential="stripe")
    assert "never the value" in refusal(manager.resolve(source, resolution=secret), 400)


def test_an_agent_cannot_reach_a_tasks_request_as_a_waitpoint(api, manager, waiting_task):
    reference = waiting_task()
    task_id = manager.get(f"tasks/{reference}").json()["id"]

    for name in (reference, task_id):
        assert api.get(f"/waitpoints/{name}").status_code == 404
        assert api.delete(f"/waitpoints/{name}").status_code == 404
    assert manager.approve(reference).json()["status"] == "RUNNING"
    assert api.post(f"/waitpoints/{task_id}/claim", {"claimant": "me"}).status_code == 404
