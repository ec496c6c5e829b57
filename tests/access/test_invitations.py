from importlib import import_module

import pytest
from django.apps import apps
from django.test import Client

from accounts.actor import Actor
from accounts.models import Invitation, Member
from accounts.operations.invitations import invite_member
from accounts.operations.members import update_member
from engine.members import deactivate_member
from tests.console.people import console_of
from tests.support.server import PASSWORD


@pytest.mark.parametrize(("becomes", "joins"), [("OWNER", True), ("MANAGER", False), (None, False)])
def test_a_link_works_only_while_its_sender_could_still_send_it(member, owner, becomes, joins):
    admin = member("ADMIN")
    link = invite_member(actor=Actor.of_member(admin), email="spare@acme.example", role="ADMIN")
    if becomes:
        update_member(actor=Actor.of_member(owner), member=admin, role=becomes)
    else:
        deactivate_member(actor=Actor.of_member(owner), member=admin)

    page = Client().post(link[link.index("/console/") :], {"password": PASSWORD})

    assert Member.objects.filter(user__email="spare@acme.example").exists() == joins
    assert joins or "can no longer invite" in page.text


def joins_with(link, member):
    console_of(member).post(link[link.index("/console/") :])
    member.refresh_from_db()
    return member.is_active


def test_a_deactivated_member_needs_an_invitation_that_was_made_afterwards(member, owner):
    inviting = {"actor": Actor.of_member(owner), "email": "leaver@acme.example", "role": "ADMIN"}
    unused = invite_member(**inviting)
    leaver = member("VIEWER", "leaver@acme.example")
    deactivate_member(actor=Actor.of_member(owner), member=leaver)

    assert not joins_with(unused, leaver)
    assert joins_with(invite_member(**inviting), leaver)


def test_an_upgrade_revokes_only_the_invitations_that_a_deactivation_overtook(member, owner):
    inviting = {"actor": Actor.of_member(owner), "role": "ADMIN"}
    unused = invite_member(email="gone@acme.example", **inviting)
    gone, returning = member("VIEWER", "gone@acme.example"), member("VIEWER")
    for each in (gone, returning):
        deactivate_member(actor=Actor.of_member(owner), member=each)
    fresh = invite_member(email=returning.email, **inviting)
    Invitation.objects.update(revoked_at=None)

    migration = import_module("accounts.migrations.0004_revoke_overtaken_invitations")
    migration.revoke_overtaken(apps, None)

    assert not joins_with(unused, gone)
    assert joins_with(fresh, returning)
