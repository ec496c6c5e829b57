"""One-time links, which are the only way to join."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from accounts.actor import Actor
from accounts.authentication import open_invitation
from accounts.events import record_event
from accounts.models import Event, Invitation, Member, Organisation, Role, User
from accounts.operations.members import add_member, checked_role, require_authority_over
from accounts.queries import active_members, normal_email
from accounts.secrets import INVITATION_PREFIX, new_secret
from core.errors import Conflict, Forbidden
from core.transactions import atomically

LIFETIME = timedelta(days=7)


@atomically
def invite_member(*, actor: Actor, email: str, role: str) -> str:
    """The link to send them."""
    role = checked_role(role)
    require_authority_over(actor, role)
    email = normal_email(email)
    if active_members(actor.organisation_id).filter(user__email=email).exists():
        raise Conflict(f"{email} is already a member of this organisation.")
    return _new_link(actor, email, role)


@atomically
def invite_first_owner(organisation: Organisation) -> str | None:
    """A link for whoever started the server, unless the organisation has an owner."""
    if _has_owner(organisation):
        return None
    return _new_link(Actor.system(organisation), "", Role.OWNER)


@atomically
def revoke_invitation(*, actor: Actor, invitation: Invitation) -> None:
    require_authority_over(actor, invitation.role)
    if _use_up(invitation):
        record_event(actor=actor, subject=invitation, verb="revoked")


@atomically
def accept_invitation(
    *, secret: str, signed_in: User | None, email: str = "", name: str = "", password: str = ""
) -> Member:
    """Join. Someone who has an account must be signed in to it: a link proves nothing about it."""
    invitation = open_invitation(secret)
    email = invitation.email or normal_email(email)
    account = User.objects.filter(email=email).first()
    if account is not None and account != signed_in:
        raise Forbidden(f"{email} already has an account. Sign in to it, then open this link.")
    _require_sender_in_authority(invitation)
    is_overtaken = not invitation.email and _has_owner(invitation.organisation)
    if is_overtaken or not _use_up(invitation):
        raise Conflict("This link has been used. Ask an admin for a new one.")
    actor = Actor.system(invitation.organisation, name=f"invitation to {email}")
    return add_member(actor=actor, email=email, role=invitation.role, name=name, password=password)


def _new_link(actor: Actor, email: str, role: Role) -> str:
    now = timezone.now()
    earlier = Invitation.objects.filter(organisation=actor.organisation_id, email=email)
    earlier.filter(revoked_at=None).update(revoked_at=now)
    secret = new_secret(INVITATION_PREFIX)
    invitation = Invitation.objects.create(
        organisation_id=actor.organisation_id,
        email=email,
        role=role,
        expires_at=now + LIFETIME,
        digest=secret.digest,
        hint=secret.hint,
    )
    record_event(actor=actor, subject=invitation, verb="issued", role=role)
    return f"{settings.PUBLIC_URL}/console/join/{secret.text}/"


def _require_sender_in_authority(invitation: Invitation) -> None:
    """Otherwise an admin who is about to be removed could keep a link, and come back with it."""
    issued = Event.objects.filter(subject_id=invitation.id, verb="issued")
    for sender in Member.objects.filter(id__in=issued.values("actor_id")):
        try:
            require_authority_over(Actor.of_member(sender), invitation.role)
        except Forbidden:
            raise Conflict(
                "Whoever sent this link can no longer invite you. Ask an admin for a new one."
            ) from None


def _use_up(invitation: Invitation) -> bool:
    unused = Invitation.objects.filter(id=invitation.id, revoked_at=None)
    return bool(unused.update(revoked_at=timezone.now()))


def _has_owner(organisation: Organisation) -> bool:
    return active_members(organisation.id).filter(role=Role.OWNER).exists()
