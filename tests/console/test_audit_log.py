"""Each row of the audit log can be read by itself, opened, and found again."""

import re
from html import unescape

import pytest
from django.utils.html import strip_tags

from accounts.actor import Actor
from accounts.models import Event
from accounts.operations.organisations import ensure_brain
from approvals.models import ApprovalRequest
from engine.decisions import assign
from tests.console.people import console_of, rows_of


@pytest.fixture
def admin(owner, brain):
    return console_of(owner)


@pytest.fixture
def decide(api_as, owner):
    def post(path, **body):
        response = api_as(owner).post(f"/api/v1/{path}", body)
        assert response.status_code == 200, response.content

    return post


@pytest.fixture
def refunds(ask, decide):
    small = ask(key="order-17", tool="refund", arguments={"amount": 40, "to": "Müller"})
    large = ask(key="order-18", tool="refund", arguments={"amount": 9000})
    decide(f"waitpoints/{small}/approve")
    decide(f"waitpoints/{large}/approve", arguments={"amount": 25})
    return small, large


def shown(admin, **filters):
    page = admin.get("/console/audit/", filters).text
    return [unescape(strip_tags(row)) for row in re.findall(r"(?s)<tr><td.*?</tr>", page)]


def exported(admin, **filters):
    return rows_of(admin.get("/console/audit/export/", filters))


def test_two_refunds_differ_by_id_and_arguments_and_an_edit_shows_both_sides(admin, refunds):
    small, large = refunds

    later, earlier = shown(admin, action="approved")
    [edit] = shown(admin, action="edited")

    assert f"id {small}" in earlier
    assert 'arguments {"amount": 40, "to": "Müller"}' in earlier
    assert f"id {large}" in later
    assert 'before {"amount": 9000}\nafter {"amount": 25}' in edit


def test_an_assignment_shows_what_was_handed_over(admin, ask, owner):
    asked = ask(tool="refund", arguments={"amount": 40})
    actor = Actor.of_member(owner)
    assign(actor=actor, source_id=asked, email=owner.email)

    assert 'arguments {"amount": 40}' in shown(admin, action="assigned")[0]


def test_the_export_adds_its_columns_after_those_that_it_had(admin, refunds):
    [edit] = exported(admin, action="edited")

    assert ",".join(edit).startswith("at,actor,actor_kind,verb,subject_kind,subject,brain,detail,")
    assert dict(list(edit.items())[8:]) == {
        "subject_id": refunds[1],
        "key": "order-18",
        "tool": "refund",
        "arguments": '{"amount": 25}',
        "before": '{"amount": 9000}',
        "after": '{"amount": 25}',
    }


def test_a_tasks_events_hold_the_instructions_of_their_moment(admin, waiting_task, decide, work):
    task = waiting_task()
    decide(f"waitpoints/{task}/approve", arguments={"action": "=Halve it"})
    work()

    rows = {row["verb"]: row for row in exported(admin, q=task)}

    assert {rows[verb]["arguments"] for verb in ("added", "held")} == {"Soften it"}
    assert {rows[verb]["arguments"] for verb in ("approved", "completed")} == {"'=Halve it"}
    assert (rows["edited"]["before"], rows["edited"]["after"]) == ("Soften it", "'=Halve it")
    assert f"task {task}: Tone is off" in shown(admin, action="approved")[0]


def test_a_request_is_found_by_an_argument_its_key_its_id_or_its_reference(admin, refunds):
    small, large = refunds
    reference = ApprovalRequest.objects.get(id=small).reference

    def found(words, **filters):
        rows = exported(admin, q=words, **filters)
        assert len(shown(admin, q=words, **filters)) == len(rows)
        return [(row["subject_id"], row["verb"]) for row in rows]

    for words in ("müller", '"amount": 40', "order-17", small, small.replace("-", ""), reference):
        assert found(words) == [(small, "approved"), (small, "requested")], words
    assert found("9000") == [(large, "edited"), (large, "requested")]
    assert found("9000", action="edited") == [(large, "edited")]
    assert found("9_00") == found("9%0") == []


def test_the_actions_offered_are_those_in_the_organisations_own_log(admin, other_brain, api_of):
    api_of(other_brain).post("/messages", {"title": "Theirs"})

    choices = admin.get("/console/audit/").context["filters"].fields["action"].choices

    assert [verb for verb, _ in choices] == ["", "added", "created"]


def test_every_subject_with_a_page_is_linked_to_it_from_any_brain(
    admin, api, refunds, waiting_task, tell, member, organisation
):
    waiting_task()
    api.post("/runs", {"workflowCode": "shop/../agent"})
    tell()
    private = tell(assignedTo=member().email)
    admin.post("/console/members/", {"email": "new@acme.example", "role": "VIEWER"})
    admin.post("/console/credentials/", {"name": "BANK", "level": 1})
    channel = {"kind": "email", "address": "desk@acme.example", "min_priority": "low"}
    admin.post("/console/channels/", channel)
    ensure_brain(actor=Actor.system(organisation), slug="billing")

    page = admin.get("/console/audit/?brain=acme/billing")

    rows = page.context["rows"]
    assert len(rows) == Event.objects.count()
    unlinked = {(row.subject_kind, str(row.subject_id)) for row in rows if not row.address}
    assert {kind for kind, id in unlinked if id != private} == {"organisation", "token"}
    for address in {row.address for row in rows} - {""}:
        assert f'href="{address}"' in page.text
        assert admin.get(address).status_code == 200, address


@pytest.mark.parametrize("awkward", ['"', "<b>", "\U000e0100", "😀"])
def test_a_page_stays_small_and_the_rest_of_a_row_is_one_link_away(admin, ask, decide, awkward):
    long = awkward * 2000
    for number in range(12):
        names = {"key": f"{number}{long}"[:255], "title": long[:200], "tool": long[:200]}
        asked = ask(**names, arguments={"note": long, "amount": 9000})
        decide(f"waitpoints/{asked}/approve", arguments={"note": long, "amount": 25}, reason=long)

    page = admin.get("/console/audit/", {"q": "amount"})

    assert len(page.content) < 100_000
    assert "<b>" not in page.text
    edit = next(row for row in page.context["rows"] if row.verb == "edited")
    assert f"/console/audit/{edit.id}/" in page.text
    whole = admin.get(f"/console/audit/{edit.id}/")
    assert whole["Content-Type"].startswith("text/plain")
    assert re.findall(r'"amount": (\d+)', whole.text) == ["9000", "25"]
