"""A settings form that was opened before someone else saved theirs."""

import re
from html import unescape

import pytest

from approvals.models import Credential
from feed.models import Channel
from tests.console.people import console_of

REFUSAL = "has changed since you opened this page"


@pytest.fixture
def admin(member, brain):
    return console_of(member("ADMIN", "admin@acme.example"))


@pytest.fixture
def opened(admin):
    """Opens a page, and gives what saves its form with some fields changed."""

    def open_page(page, action=None):
        hidden = re.findall(r'name="(initial-(\w+))"(?: value="([^"]*)")?', admin.get(page).text)
        assert hidden
        shown = {name: unescape(value) for *names, value in hidden for name in names}
        return lambda **typed: admin.post(action or page, shown | typed, follow=True).text

    return open_page


def test_a_member_form_saves_only_what_was_changed_on_it(opened, member):
    colleague = member("ADMIN")
    stale, fresh = (opened(f"/console/members/{colleague.id}/") for _ in range(2))
    fresh(role="VIEWER")

    assert REFUSAL in stale(role="MANAGER", role_description="Lost")
    assert REFUSAL not in stale(role_description="Refunds\r\nReturns")

    colleague.refresh_from_db()
    assert (colleague.role, colleague.role_description) == ("VIEWER", "Refunds\nReturns")


def test_a_profile_keeps_what_another_tab_saved(opened, admin):
    stale, fresh = (opened("/console/profile/") for _ in range(2))
    fresh(timezone="Pacific/Auckland")

    assert REFUSAL in stale(timezone="Europe/London")
    stale(name="Sam")

    form = admin.get("/console/profile/").context["form"]
    assert form.initial == {"name": "Sam", "timezone": "Pacific/Auckland"}


def test_a_channels_filters_keep_what_someone_else_saved(opened, admin):
    typed = {"kind": "email", "address": "desk@acme.example", "min_priority": "low"}
    admin.post("/console/channels/", typed)
    action = f"/console/channels/{Channel.objects.get().id}/filters/"
    stale, fresh = (opened("/console/channels/", action) for _ in range(2))
    fresh(min_priority="high")

    assert REFUSAL in stale(min_priority="normal")
    stale(only_decisions="on")

    assert Channel.objects.values_list("min_priority", "only_decisions").get() == ("high", True)


def test_a_brain_does_not_go_back_to_its_former_owner(opened, brain, member):
    stale, fresh = (opened("/console/brains/", "/console/brains/support/owner/") for _ in range(2))
    fresh(email="admin@acme.example")

    assert REFUSAL in stale(email=member().email)
    stale()

    brain.refresh_from_db()
    assert brain.owner.email == "admin@acme.example"


def test_a_credential_does_not_go_back_to_a_lower_level(opened, admin):
    admin.post("/console/credentials/", {"name": "BANK", "level": 1})
    stale, fresh = (
        opened("/console/credentials/", "/console/credentials/level/") for _ in range(2)
    )
    fresh(name="BANK", level=4)

    stale(name="BANK")
    assert Credential.objects.get().level == 4
    admin.post("/console/credentials/remove/", {"name": "BANK"})
    assert REFUSAL in stale(name="BANK", level=2)
    assert not Credential.objects.exists()
