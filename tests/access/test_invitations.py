import pytest
from django.test import Client

from accounts.actor import Actor
from accounts.models import Member
from accounts.operations.invitations import invite_member
from accounts.operations.members import update_member
from engine.members import deactivate_member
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
