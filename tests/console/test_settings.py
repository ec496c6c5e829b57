import json

import pytest
from asgiref.sync import async_to_sync
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from accounts.actor import Actor
from accounts.authentication import actor_of_key, memberships_of_token
from accounts.events import new_event, store_events
from accounts.models import Brain, BrainKey, Event, Invitation, Member, PersonalToken
from accounts.operations.tokens import issue_key, issue_token
from approvals.models import Credential
from core.errors import Unauthenticated
from feed.models import Channel
from tests.console.people import console_of, rows_of
from tests.support.server import PASSWORD


@pytest.fixture
def admin(member, brain):
    return console_of(member("ADMIN", "admin@acme.example"))


def test_an_invitation_link_is_shown_once_and_can_be_revoked(admin):
    page = admin.post("/console/members/", {"email": "new@acme.example", "role": "MEMBER"})
    link = page.context["invitation_link"]
    assert link in page.text
    assert link not in admin.get("/console/members/").text

    admin.post(f"/console/invitations/{Invitation.objects.get().id}/revoke/")
    assert Client().post(link, {"password": PASSWORD}).status_code == 404


def test_a_refused_invitation_keeps_what_was_typed(admin, owner):
    page = admin.post("/console/members/", {"email": owner.email, "role": "MEMBER"})
    assert "already a member" in page.text
    assert f'value="{owner.email}"' in page.text


def test_an_admin_changes_a_role_but_cannot_make_or_touch_an_owner(admin, member, owner):
    colleague = member("VIEWER")
    address = f"/console/members/{colleague.id}/"
    admin.post(address, {"role": "MANAGER", "role_description": "Refunds"})

    assert admin.post(address, {"role": "OWNER"}).status_code == 403
    assert admin.post(f"/console/members/{owner.id}/deactivate/").status_code == 403
    colleague.refresh_from_db()
    assert (colleague.role, colleague.role_description) == ("MANAGER", "Refunds")


def test_the_last_owner_is_told_why_they_cannot_step_down(owner):
    page = console_of(owner).post(f"/console/members/{owner.id}/", {"role": "ADMIN"})
    assert "needs an owner" in page.text


def test_deactivating_ends_a_session_and_a_token_until_reactivation(admin, member):
    leaver = member("MEMBER")
    theirs, token = console_of(leaver), issue_token(actor=Actor.of_member(leaver), user=leaver.user)

    admin.post(f"/console/members/{leaver.id}/deactivate/")
    assert theirs.get("/console/").status_code == 403
    with pytest.raises(Unauthenticated):
        memberships_of_token(token)

    admin.post(f"/console/members/{leaver.id}/reactivate/")
    assert theirs.get("/console/members/").status_code == 200


def test_a_key_is_shown_once_and_stops_when_revoked(admin, brain):
    secret = admin.post("/console/keys/", {"name": "Billing agent", "scopes": "ask"}).context[
        "secret"
    ]
    assert actor_of_key(secret).brain == brain
    assert not BrainKey.objects.get().can_approve
    assert secret not in admin.get("/console/keys/").text

    admin.post(f"/console/keys/{BrainKey.objects.get().id}/revoke/")
    with pytest.raises(Unauthenticated):
        actor_of_key(secret)


def test_a_new_key_starts_from_ask_and_report_and_the_list_shows_its_scopes(admin):
    assert admin.get("/console/keys/").context["form"]["scopes"].value() == ["ask", "report"]
    assert "Choose at least one" in admin.post("/console/keys/", {"name": "Idle"}).text

    admin.post("/console/keys/", {"name": "Judge", "scopes": ["read", "grade"]})

    assert BrainKey.objects.get().scopes == ["grade", "read"]
    assert "grade, read" in admin.get("/console/keys/").text


def test_an_admin_adds_a_brain_and_changes_its_owner(admin):
    assert "lower-case" in admin.post("/console/brains/", {"brain": "Not a slug"}).text
    admin.post("/console/brains/", {"brain": "billing"})
    admin.post("/console/brains/billing/owner/", {"email": "admin@acme.example"})
    assert Brain.objects.get(slug="billing").owner.email == "admin@acme.example"


def test_credentials_take_a_level_and_the_switch_turns_on_and_off(admin, organisation):
    for level in (2, 3):
        admin.post("/console/credentials/", {"name": "STRIPE_KEY", "level": level})
    assert Credential.objects.get().level == 3
    assert "STRIPE_KEY" in admin.get("/console/credentials/").text
    for state in ("on", "off"):
        admin.post("/console/credentials/rule/", {"state": state})
        organisation.refresh_from_db()
        assert organisation.credentials_need_second_approver == (state == "on")
    admin.post("/console/credentials/remove/", {"name": "STRIPE_KEY"})
    assert not Credential.objects.exists()


def test_a_webhook_channel_is_tested_filtered_paused_and_removed(admin, service):
    address = f"{service.url}/hook/private-part"
    typed = {"kind": "webhook", "address": address, "min_priority": "low"}
    assert admin.post("/console/channels/", typed).context["secret"]
    assert "private-part" not in admin.get("/console/channels/").text
    channel = f"/console/channels/{Channel.objects.get().id}"

    for status, outcome in ((503, "answered with status 503"), (200, "Sent a test")):
        service.respond = lambda request, status=status: (status, "")
        pressed = admin.post(f"{channel}/test/")
        async_to_sync(pressed.errand)()
        assert outcome in admin.get(pressed.url).text
    assert len(service.requests) == 2
    filters = {"min_priority": "high", "only_decisions": "on"}
    saved = admin.post(f"{channel}/filters/", filters, follow=True).text
    assert "high priority and up · decisions only" in saved
    assert '<option value="high" selected>' in saved
    admin.post(f"{channel}/switch/", {"state": "off"})
    assert not Channel.objects.get().is_enabled
    admin.post(f"{channel}/remove/")
    assert not Channel.objects.exists()


def test_a_viewer_keeps_a_profile_tokens_and_channels_that_no_admin_can_touch(admin, member):
    viewer = member("VIEWER")
    mine = console_of(viewer)
    mine.post("/console/profile/", {"name": "Night shift", "timezone": "Pacific/Auckland"})
    secret = mine.post("/console/profile/tokens/", {"name": "Laptop"}).context["secret"]
    typed = {"kind": "email", "address": "me@acme.example", "min_priority": "high"}
    mine.post("/console/profile/channels/", typed)

    (me,) = memberships_of_token(secret)
    assert (me.name, me.user.timezone) == ("Night shift", "Pacific/Auckland")
    revoking = f"/console/profile/tokens/{PersonalToken.objects.get().id}/revoke/"
    assert admin.post(revoking).status_code == 404
    assert admin.post(f"/console/channels/{viewer.channels.get().id}/remove/").status_code == 404
    mine.post(revoking)
    assert PersonalToken.objects.get().revoked_at


@pytest.mark.parametrize("role", ["VIEWER", "MEMBER", "MANAGER"])
def test_only_admins_administer(role, member, brain):
    issue_key(actor=Actor.system(brain), brain=brain)
    theirs, colleague = console_of(member(role)), member("VIEWER")
    events = Event.objects.count()
    for page in ("keys/", "credentials/", "channels/", "audit/", "audit/export/"):
        assert theirs.get(f"/console/{page}").status_code == 403
    for action, typed in {
        "members/": {"email": "x@acme.example", "role": "VIEWER"},
        f"members/{colleague.id}/": {"role": "ADMIN"},
        f"members/{colleague.id}/deactivate/": {},
        f"members/{colleague.id}/reactivate/": {},
        "keys/": {"name": "x"},
        f"keys/{BrainKey.objects.get().id}/revoke/": {},
        "brains/": {"brain": "x"},
        "brains/support/owner/": {"email": colleague.email},
        "credentials/rule/": {"state": "on"},
        "credentials/remove/": {"name": "x"},
    }.items():
        assert theirs.post(f"/console/{action}", typed).status_code == 403, action
    assert Event.objects.count() == events


def test_another_organisations_members_and_keys_are_not_found(admin, member, other_brain):
    outsider = member("VIEWER", of=other_brain.organisation)
    issue_key(actor=Actor.system(other_brain), brain=other_brain)
    assert admin.get(f"/console/members/{outsider.id}/").status_code == 404
    assert admin.post(f"/console/members/{outsider.id}/deactivate/").status_code == 404
    assert admin.post(f"/console/keys/{BrainKey.objects.get().id}/revoke/").status_code == 404
    assert outsider.email not in admin.get("/console/audit/").text


def test_the_audit_log_filters_by_person_brain_and_the_readers_day(admin, owner, brain):
    Member.objects.get(role="ADMIN").user.change(timezone="Pacific/Auckland")
    late = new_event(actor=Actor.of_member(owner), subject=brain, verb="tidied")
    late.created_at = "2026-03-10T23:00:00Z"
    store_events([late])

    def verbs(**filters):
        return [event.verb for event in admin.get("/console/audit/", filters).context["rows"]]

    assert verbs(person=owner.id) == ["tidied"]
    assert verbs(within=brain.id) == ["created", "tidied"]
    assert verbs(since="2026-03-11", until="2026-03-11") == ["tidied"]
    assert verbs(since="0001-01-01", until="2026-03-10") == []
    assert admin.get("/console/audit/", {"since": "soon"}).status_code == 400


def test_the_audit_export_stays_text_in_a_spreadsheet(admin):
    admin.post("/console/keys/", {"name": '=1+1,"x"', "scopes": "ask"})
    newest = rows_of(admin.get("/console/audit/export/"))[0]
    assert newest["subject"].startswith('\'=1+1,"x"')
    assert json.loads(newest["detail"]) == {"scopes": ["ask"], "can_approve": False}


@pytest.mark.parametrize("page", ["members", "brains", "keys", "audit"])
def test_more_rows_cost_no_more_queries(page, admin, member, brain):
    def queries():
        with CaptureQueriesContext(connection) as made:
            assert admin.get(f"/console/{page}/").status_code == 200
        return len(made)

    before = queries()
    for number in range(50):
        member("MEMBER")
        issue_key(actor=Actor.system(brain), brain=brain)
        admin.post("/console/brains/", {"brain": f"z{number}"})
    assert queries() == before
