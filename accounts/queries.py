"""Finding members, brains and organisations."""

from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import QuerySet

from accounts.actor import Actor
from accounts.models import Brain, Member, Organisation, User
from core.errors import Invalid, NotFound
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
