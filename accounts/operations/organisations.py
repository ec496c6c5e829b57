"""Organisations and their brains."""

import re

from accounts.actor import Actor
from accounts.events import record_event
from accounts.models import Brain, CallbackSecret, Organisation, Role
from accounts.permissions import Permission
from accounts.queries import active_member, active_members
from core.encryption import encrypt
from core.errors import Invalid
from core.transactions import atomically
from core.webhooks import new_signing_secret

_SLUG = re.compile(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?")


@atomically
def ensure_organisation(*, slug: str, name: str = "") -> Organisation:
    organisation, is_new = Organisation.objects.get_or_create(
        slug=_checked_slug(slug, field="org"), defaults={"name": name or slug}
    )
    if is_new:
        record_event(actor=Actor.system(organisation), subject=organisation, verb="created")
    return organisation


@atomically
def ensure_brain(*, actor: Actor, slug: str) -> Brain:
    """The brain with this slug, locked, and created empty if it is new."""
    actor.require(Permission.ADMINISTER)
    owners = active_members(actor.organisation_id).filter(role=Role.OWNER)
    brain, is_new = Brain.objects.get_or_create(
        organisation_id=actor.organisation_id,
        slug=_checked_slug(slug, field="brain"),
        defaults={"name": slug, "owner": owners.order_by("created_at").first()},
    )
    if is_new:
        CallbackSecret(brain=brain, encrypted_secret=encrypt(new_signing_secret())).insert()
        record_event(actor=actor, subject=brain, verb="created")
    return brain.locked()


@atomically
def set_brain_owner(*, actor: Actor, brain: Brain, email: str) -> None:
    actor.require(Permission.ADMINISTER)
    owner = active_member(actor.organisation_id, email)
    brain.change(owner=owner)
    record_event(actor=actor, subject=brain, verb="owner changed", to=owner.email)


@atomically
def set_second_approver_rule(*, actor: Actor, required: bool) -> None:
    """Whether every credential request needs two managers, and not the brain's owner."""
    actor.require(Permission.ADMINISTER)
    organisation = Organisation.objects.get(id=actor.organisation_id)
    organisation.change(credentials_need_second_approver=required)
    record_event(actor=actor, subject=organisation, verb="second approver rule set", to=required)


def _checked_slug(slug: str, *, field: str) -> str:
    if not _SLUG.fullmatch(slug):
        raise Invalid("Use up to 63 lower-case letters, digits and inner hyphens.", field=field)
    return slug
