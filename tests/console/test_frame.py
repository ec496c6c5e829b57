from datetime import UTC, datetime

import pytest
from django.test import Client

from accounts.actor import Actor
from accounts.operations.organisations import ensure_brain
from tests.console.histories import add_run
from tests.console.people import console_of
from workflows.models import Run


def test_a_stranger_is_sent_to_sign_in_and_a_script_is_told_to_reload(db):
    assert Client().get("/console/runs/").url.endswith("?next=/console/runs/")
    assert Client().get("/console/runs/", headers={"HX-Request": "true"}).status_code == 401


def test_the_site_has_no_stock_admin_page(owner, brain):
    for path in ("accounts/", "accounts/brain/", "autocomplete/", "jsi18n/", "r/1/1/"):
        assert console_of(owner).get(f"/console/{path}").status_code == 404


@pytest.mark.parametrize("action", ["eval", "stop", "message", "complete", "correct", "uncorrect"])
def test_an_action_is_refused_over_get_and_head(owner, brain, action):
    console, path = console_of(owner), f"/console/runs/{add_run(brain).reference}/{action}/"

    assert (console.get(path).status_code, console.head(path).status_code) == (405, 405)


def test_the_policy_allows_nothing_inline_evaluated_or_from_elsewhere(owner, brain):
    policy = console_of(owner).get("/console/")["Content-Security-Policy"]

    assert "default-src 'self'" in policy
    assert not any(loophole in policy for loophole in ("unsafe", "http", "*"))


def test_a_link_to_a_run_of_my_other_organisation_opens_with_my_role_there(
    owner, brain, other_brain, member
):
    member("VIEWER", owner.email, of=other_brain.organisation)
    run = add_run(other_brain)

    page = console_of(owner).get(f"/console/runs/{run.reference}/?brain=acme/support").text

    assert 'data-tenant="rival/support"' in page
    assert "?brain=acme/support" in page  # the switcher
    assert "Grade by hand" not in page


def test_another_organisations_brain_and_runs_are_not_found(owner, brain, other_brain):
    console, run = console_of(owner), add_run(other_brain, 10)

    assert console.get("/console/runs/?brain=rival/support").status_code == 404
    for part in ("", "steps/", "steps/0/text/", "text/input/"):
        assert console.get(f"/console/runs/{run.reference}/{part}").status_code == 404
    assert console.post(f"/console/runs/{run.id}/correct/").status_code == 404


def test_the_address_chooses_the_brain_ahead_of_the_one_last_seen(owner, brain, organisation):
    ensure_brain(actor=Actor.system(organisation), slug="billing")
    console = console_of(owner)
    console.cookies["brain"] = "acme/support"

    assert 'data-tenant="acme/support"' in console.get("/console/runs/").text
    assert 'data-tenant="acme/billing"' in console.get("/console/runs/?brain=acme/billing").text


def test_an_organisation_without_a_brain_is_told_how_to_get_one(owner):
    assert "deploy FOLDER --org acme" in console_of(owner).get("/console/").text


def test_sample_data_is_marked(owner, brain):
    assert "Sample data" not in console_of(owner).get("/console/runs/").text
    brain.change(is_sample=True)
    assert "Sample data" in console_of(owner).get("/console/runs/").text


def test_times_are_in_the_profiles_zone_and_else_in_the_browsers(owner, brain):
    add_run(brain, created_at=datetime(2025, 3, 10, 12, tzinfo=UTC))
    console = console_of(owner)

    console.cookies["zone"] = "Nowhere/Land"
    assert "10 Mar 2025, 12:00" in console.get("/console/runs/").text
    console.cookies["zone"] = "America/Los_Angeles"
    assert "10 Mar 2025, 05:00" in console.get("/console/runs/").text
    owner.user.change(timezone="Asia/Tokyo")
    assert "10 Mar 2025, 21:00" in console.get("/console/runs/").text


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("nowhere/", 404, "There is nothing here"),
        ("runs/zzzzzzzz/", 404, "was not found"),
        ("runs/zzzzzzzz/stop/", 405, "Nothing was changed"),
        ("runs/?band=purple", 400, "band"),
        ("runs/?cursor=x", 400, "cursor"),
        ("runs/?day=9999-12-31", 400, "out of range"),
        ("search/?q=a%00b", 400, "U+0000"),
        ("workflows/a%2500b/", 404, "was not found"),
        ("workflows/support/grading/?days=0", 400, "days"),
    ],
)
def test_a_bad_address_gets_our_own_page_with_the_cause(owner, brain, path, status, words):
    add_run(brain)

    page = console_of(owner).get(f"/console/{path}")

    assert page.status_code == status
    assert words in page.text
    assert "· Signalbox</title>" in page.text


def test_a_form_without_its_token_changes_nothing(owner, brain):
    run, console = add_run(brain, 40), Client(enforce_csrf_checks=True)
    console.force_login(owner.user)

    page = console.post(f"/console/runs/{run.id}/correct/", {"grading": 90, "reason": "Fine."})

    assert (page.status_code, "form has expired" in page.text) == (403, True)
    assert Run.objects.get(id=run.id).grading == 40
