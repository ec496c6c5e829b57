"""Who or what is behind a key, a token or a one-time link."""

from django.utils import timezone

from accounts.actor import Actor
from accounts.models import ActorKind, BrainKey, Invitation, Member
from accounts.secrets import TOKEN_PREFIX, digest_of
from core.errors import NotFound, Unauthenticated


def actor_of_key(secret: str) -> Actor:
    """Read from the database each time, so that a revoked key stops at once."""
    keys = BrainKey.objects.select_related("brain")
    for key in keys.filter(digest=digest_of(secret), revoked_at=None):
        return Actor.of_key(key)
    if secret.startswith(TOKEN_PREFIX):
        raise Unauthenticated("This call takes a brain key, not a personal token.")
    raise Unauthenticated("This brain key is unknown or has been revoked.")


def require_unrevoked(actor: Actor) -> None:
    """For a call that outlasts the moment at which its key was checked."""
    is_key = actor.kind == ActorKind.KEY
    if is_key and not BrainKey.objects.filter(id=str(actor.id), revoked_at=None).exists():
        raise Unauthenticated("This brain key has been revoked.")


def memberships_of_token(secret: str) -> list[Member]:
    members = Member.objects.select_related("user", "organisation").filter(
        is_active=True, user__tokens__digest=digest_of(secret), user__tokens__revoked_at=None
    )
    if members:
        return list(members)
    raise Unauthenticated("This personal token is unknown or no longer works.")


def open_invitation(secret: str) -> Invitation:
    invitations = Invitation.objects.filter(revoked_at=None, expires_at__gt=timezone.now())
    for invitation in invitations.select_related("organisation").filter(digest=digest_of(secret)):
        return invitation
    raise NotFound("This link has been used or has expired. Ask for a new one.")
