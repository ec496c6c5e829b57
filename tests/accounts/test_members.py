import functools

import pytest

from accounts.actor import Actor
from accounts.models import BrainKey, Member, PersonalToken
from accounts.operations.members import update_member
from accounts.operations.tokens import issue_key, issue_token
from core.errors import Conflict, Forbidden, NotFound, SignalboxError
from engine.members import deactivate_member
from tests.support.racing import at_once


def test_the_last_owner_can_be_neither_demoted_nor_removed(owner):
    actor = Actor.of_member(owner)
    with pytest.raises(Conflict, match="needs an owner"):
        update_member(actor=actor, member=owner, role="ADMIN")
    with pytest.raises(Conflict, match="needs an owner"):
        deactivate_member(actor=actor, member=owner)


def test_an_admin_can_neither_make_nor_unmake_an_owner(owner, member):
    admin, second_owner = member("ADMIN"), member("OWNER")
    with pytest.raises(Forbidden):
        update_member(actor=Actor.of_member(admin), member=admin, role="OWNER")
    with pytest.raises(Forbidden):
        deactivate_member(actor=Actor.of_member(admin), member=second_owner)


@pytest.mark.django_db(transaction=True)
def test_two_owners_who_remove_each_other_at_once_leave_one(owner, member):
    def remove(by, whom):
        try:
            deactivate_member(actor=Actor.of_member(by), member=whom)
        except SignalboxError as refusal:
            return refusal

    other = member("OWNER")
    at_once([functools.partial(remove, owner, other), functools.partial(remove, other, owner)])
    assert Member.objects.filter(is_active=True).count() == 1


def test_keys_and_tokens_are_stored_only_as_digests(brain, owner):
    actor = Actor.of_member(owner)
    made = [issue_key(actor=actor, brain=brain), issue_token(actor=actor, user=owner.user)]
    stored = str([*BrainKey.objects.values(), *PersonalToken.objects.values()])
    assert not any(secret[12:] in stored for secret in made)


def test_an_owner_cannot_make_a_token_for_someone_else(owner, member):
    with pytest.raises(NotFound):
        issue_token(actor=Actor.of_member(owner), user=member().user)
