"""Who or what is behind a key, a token or a one-time link."""

from django.db.models import QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import ActorKind, BrainKey, Invitation, Member
from accounts.secrets import TOKEN_PREFIX, digest_of
from core.compiled import compiled
from core.errors import NotFound, Unauthenticated


def actor_of_key(secret: str) -> Actor:
    """Read from the database each time, so that a revoked key stops at once."""
    for key in _working_keys(digest_of(secret)):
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
    if found := _members_holding(digest_of(secret)):
        return found
    raise Unauthenticated("This personal token is unknown or no longer works.")


@compiled
def _working_keys(digest: str) -> QuerySet[BrainKey]:
    return BrainKey.objects.select_related("brain").filter(digest=digest, revoked_at=None)


@compiled
def _members_holding(digest: str) -> QuerySet[Member]:
    return Member.objects.select_related("user", "organisation").filter(
        is_active=True, user__tokens__digest=digest, user__tokens__revoked_at=None
    )


def open_invitation(secret: str) -> Invitation:
    invitations = Invitation.objects.filter(revoked_at=None, expires_at__gt=timezone.now())
    for invitation in invitations.select_related("organisation").filter(digest=digest_of(secret)):
        return invitation
    raise NotFound("This link has been used or has expired. Ask for a new one.")
