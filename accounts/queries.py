"""Finding members and brains, and the actor behind a secret."""

from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import ActorKind, Brain, BrainKey, Invitation, Member, Organisation, User
from accounts.secrets import TOKEN_PREFIX, digest_of
from core.compiled import compiled
from core.errors import Invalid, NotFound, Unauthenticated
from core.text import is_storable, quoted

_EMAIL_CHARACTERS = 254


def normal_email(email: str, *, field: str = "email") -> str:
    email = email.strip().lower()
    try:
        validate_email(email if len(email) <= _EMAIL_CHARACTERS and is_storable(email) else "")
    except ValidationError:
        raise Invalid(f"{quoted(email)} is not an email address.", field=field) from None
    return email


def active_members(organisation_id: UUID) -> QuerySet[Member]:
    members = Member.objects.filter(organisation=organisation_id, is_active=True)
    return members.select_related("user").order_by("user__email")


def active_member(organisation_id: UUID, email: str, *, field: str = "email") -> Member:
    email = normal_email(email, field=field)
    member = active_members(organisation_id).filter(user__email=email).first()
    if member is None:
        raise Invalid(f"{email} is not an active member of this organisation.", field=field)
    return member


def memberships_of(user: User) -> QuerySet[Member]:
    members = Member.objects.filter(user=user, is_active=True)
    return members.select_related("user", "organisation").order_by("created_at")


def brains_visible_to(actor: Actor) -> QuerySet[Brain]:
    brains = Brain.objects.filter(organisation=actor.organisation_id).order_by("name", "slug")
    return brains.filter(id=actor.brain.id) if actor.brain else brains


def find_brain(actor: Actor, slug: str) -> Brain:
    if is_storable(slug) and (brain := brains_visible_to(actor).filter(slug=slug).first()):
        return brain
    raise NotFound(f"Brain {quoted(slug)} was not found. Deploy it first.")


def find_organisation(slug: str) -> Organisation:
    if is_storable(slug) and (organisation := Organisation.objects.filter(slug=slug).first()):
        return organisation
    raise NotFound(f"Organisation {quoted(slug)} was not found. `adduser` creates one.")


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
