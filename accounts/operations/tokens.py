"""Brain keys and personal tokens. Each `issue_` returns the secret, the only time it is known."""

from collections.abc import Collection

from django.utils import timezone

from accounts.actor import Actor
from accounts.events import record_event
from accounts.models import Brain, BrainKey, KeyScope, PersonalToken, User
from accounts.permissions import Permission
from accounts.secrets import KEY_PREFIX, TOKEN_PREFIX, new_secret
from core.errors import Invalid, NotFound
from core.text import checked_name
from core.transactions import atomically


@atomically
def issue_key(
    *,
    actor: Actor,
    brain: Brain,
    name: str = "",
    scopes: Collection[str] = tuple(KeyScope),
    can_approve: bool = False,
) -> str:
    actor.within(brain).require(Permission.ADMINISTER)
    if not scopes or not set(scopes) <= set(KeyScope):
        raise Invalid(f"Choose one or more of: {', '.join(KeyScope)}.", field="scopes")
    secret = new_secret(KEY_PREFIX)
    key = BrainKey.objects.create(
        brain=brain,
        name=checked_name(name),
        scopes=[each for each in KeyScope.values if each in scopes],
        can_approve=can_approve,
        digest=secret.digest,
        hint=secret.hint,
    )
    record_event(
        actor=actor, subject=key, verb="issued", scopes=key.scopes, can_approve=can_approve
    )
    return secret.text


@atomically
def revoke_key(*, actor: Actor, key: BrainKey) -> None:
    actor.require(Permission.ADMINISTER)
    if BrainKey.objects.filter(id=key.id, revoked_at=None).update(revoked_at=timezone.now()):
        record_event(actor=actor, subject=key, verb="revoked")


@atomically
def issue_token(*, actor: Actor, user: User, name: str = "") -> str:
    _require_self_or_system(actor, user)
    secret = new_secret(TOKEN_PREFIX)
    token = PersonalToken.objects.create(
        user=user, name=checked_name(name), digest=secret.digest, hint=secret.hint
    )
    record_event(actor=actor, subject=token, verb="issued", to=user.email)
    return secret.text


@atomically
def revoke_token(*, actor: Actor, token: PersonalToken) -> None:
    _require_self_or_system(actor, token.user)
    if PersonalToken.objects.filter(id=token.id, revoked_at=None).update(revoked_at=timezone.now()):
        record_event(actor=actor, subject=token, verb="revoked")


def _require_self_or_system(actor: Actor, user: User) -> None:
    # A token opens all of its holder's organisations, so no admin may handle another's.
    if actor.member is None:
        actor.require(Permission.MANAGE_OWNERS)
    elif actor.member.user_id != user.id:
        raise NotFound("That token was not found.")
