"""Who belongs to an organisation, and in what role."""

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.utils import timezone

from accounts.actor import Actor
from accounts.events import record_event
from accounts.models import Brain, Invitation, Member, Organisation, Role, User
from accounts.permissions import Permission
from accounts.queries import active_members, normal_email
from core import limits
from core.errors import Conflict, Invalid, not_one_of
from core.text import checked_name, checked_text
from core.transactions import atomically


def checked_role(role: str) -> Role:
    if role.upper() not in Role.values:
        raise not_one_of(Role.values, field="role")
    return Role(role.upper())


def require_authority_over(actor: Actor, *roles: str) -> None:
    actor.require(Permission.MANAGE_OWNERS if Role.OWNER in roles else Permission.ADMINISTER)


@atomically
def add_member(
    *, actor: Actor, email: str, role: str, name: str = "", password: str | None = None
) -> Member:
    """Add someone, or bring back a deactivated member. An existing account keeps its password."""
    role = checked_role(role)
    require_authority_over(actor, role)
    email = normal_email(email)
    user = User.objects.filter(email=email).first() or _create_user(email, name, password)
    member, is_new = Member.objects.get_or_create(
        organisation_id=actor.organisation_id, user=user, defaults={"role": role}
    )
    if not is_new:
        if member.is_active:
            raise Conflict(f"{email} is already a member of this organisation.")
        member.change(role=role, is_active=True)
    if role == Role.OWNER:
        Brain.objects.filter(organisation=actor.organisation_id, owner=None).update(owner=member)
    record_event(actor=actor, subject=member, verb="added", role=role)
    _revoke_invitations_of(actor, member)
    return member


@atomically
def update_member(
    *, actor: Actor, member: Member, role: str | None = None, role_description: str | None = None
) -> Member:
    member = _locked_with_organisation(member)
    role = member.role if role is None else checked_role(role)
    require_authority_over(actor, member.role, role)
    if role != member.role:
        _keep_an_owner(member)
        record_event(actor=actor, subject=member, verb="role changed", was=member.role, to=role)
        member.change(role=role)
    if role_description not in (None, member.role_description):
        text = checked_text(
            role_description or "", field="role_description", limit=limits.NOTE_CHARACTERS
        )
        member.change(role_description=text)
        record_event(actor=actor, subject=member, verb="role described", to=text)
    return member


@atomically
def end_membership(*, actor: Actor, member: Member) -> Member:
    """Part of `engine.members.deactivate_member`, which also returns their work to the queue."""
    member = _locked_with_organisation(member)
    require_authority_over(actor, member.role)
    if not member.is_active:
        raise Conflict(f"{member.email} has already been deactivated.")
    _keep_an_owner(member)
    member.change(is_active=False)
    record_event(actor=actor, subject=member, verb="deactivated")
    _revoke_invitations_of(actor, member)
    return member


def _revoke_invitations_of(actor: Actor, member: Member) -> None:
    """An unused one would be a way back in."""
    unused = Invitation.objects.filter(
        organisation=member.organisation_id, email=member.email, revoked_at=None
    )
    for invitation in unused:
        invitation.change(revoked_at=timezone.now())
        record_event(actor=actor, subject=invitation, verb="revoked")


def _create_user(email: str, name: str, password: str | None) -> User:
    name = checked_name(name)
    user = User(email=email, name=name)
    if password is not None:
        try:
            validate_password(password, user)
        except ValidationError as error:
            raise Invalid(" ".join(error.messages), field="password") from None
    user.set_password(password)
    user.save()
    return user


def _locked_with_organisation(member: Member) -> Member:
    # Two owners who remove each other at once must not both see the other remaining.
    Organisation(id=member.organisation_id).locked()
    return member.locked()


def _keep_an_owner(leaving: Member) -> None:
    others = active_members(leaving.organisation_id).filter(role=Role.OWNER).exclude(id=leaving.id)
    if leaving.role == Role.OWNER and not others.exists():
        raise Conflict("An organisation needs an owner. Make someone else an owner first.")
