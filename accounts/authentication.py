"""Who or what is behind a key, a token or a one-time link."""

from django.utils import timezone

from accounts.actor import Actor
from accounts.models import ActorKind, Brain, BrainKey, Invitation, Member, Organisation, User
from accounts.secrets import TOKEN_PREFIX, digest_of
from core.errors import NotFound, Unauthenticated
from core.sql import Select

_KEY = Select(
    """FROM accounts_brainkey AS secret JOIN accounts_brain AS brain ON brain.id = secret.brain_id
    WHERE secret.digest = %s AND secret.revoked_at IS NULL""",
    secret=BrainKey,
    brain=Brain,
)
_MEMBERSHIPS = Select(
    """FROM accounts_personaltoken AS secret
    JOIN accounts_user AS holder ON holder.id = secret.user_id
    JOIN accounts_member AS member ON member.user_id = holder.id
    JOIN accounts_organisation AS organisation ON organisation.id = member.organisation_id
    WHERE secret.digest = %s AND secret.revoked_at IS NULL AND member.is_active""",
    member=Member,
    holder=User,
    organisation=Organisation,
)


def actor_of_key(secret: str) -> Actor:
    """Read from the database each time, so that a revoked key stops at once."""
    for key, brain in _KEY.rows(digest_of(secret)):
        key.brain = brain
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
    members: list[Member] = []
    for member, user, organisation in _MEMBERSHIPS.rows(digest_of(secret)):
        member.user, member.organisation = user, organisation
        members.append(member)
    if members:
        return members
    raise Unauthenticated("This personal token is unknown or no longer works.")


def open_invitation(secret: str) -> Invitation:
    invitations = Invitation.objects.filter(revoked_at=None, expires_at__gt=timezone.now())
    for invitation in invitations.select_related("organisation").filter(digest=digest_of(secret)):
        return invitation
    raise NotFound("This link has been used or has expired. Ask for a new one.")
