"""The organisation's list of credential names, and the level of each."""

from accounts.actor import Actor
from accounts.events import record_event
from accounts.permissions import Permission
from approvals.models import Credential
from core.errors import Invalid, NotFound
from core.masking import mask_secrets
from core.text import checked_text
from core.transactions import atomically


@atomically
def set_credential(*, actor: Actor, name: str, level: int) -> Credential:
    actor.require(Permission.ADMINISTER)
    if level not in Credential.Level.values:
        raise Invalid("Give a level from 1 to 4.", field="level")
    credential, _ = Credential.objects.update_or_create(
        organisation_id=actor.organisation_id,
        name=checked_credential_name(name.strip(), field="name"),
        defaults={"level": level},
    )
    record_event(actor=actor, subject=credential, verb="level set", to=level)
    return credential


@atomically
def remove_credential(*, actor: Actor, name: str) -> None:
    """An unlisted name is treated as the highest level."""
    actor.require(Permission.ADMINISTER)
    name = checked_credential_name(name, field="name")
    credential = Credential.objects.filter(organisation=actor.organisation_id, name=name).first()
    if credential is None:
        raise NotFound("That credential is not listed.")
    record_event(actor=actor, subject=credential, verb="removed")
    credential.delete()


def checked_credential_name(name: str, *, field: str) -> str:
    checked_text(name, field=field, limit=255, required=True)
    if mask_secrets(name) != name:
        raise Invalid("That looks like a secret. Give its name, never its value.", field=field)
    return name
