"""Who belongs to the organisation: inviting, changing a role, deactivating."""

from functools import cached_property
from typing import Any
from uuid import UUID

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils import timezone

from accounts.models import Invitation, Member, Role
from accounts.operations.invitations import invite_member, revoke_invitation
from accounts.operations.members import add_member, update_member
from accounts.permissions import Permission
from console.forms import FormPage, ProseField
from console.settings.lookups import one_of
from console.views import Action, Page
from engine.members import deactivate_member

ROLES = {
    Role.VIEWER: "Viewer: reads everything",
    Role.MEMBER: "Member: also decides their own work, and adds entries",
    Role.MANAGER: "Manager: decides and assigns anything, and grades",
    Role.ADMIN: "Admin: also manages members, keys and brains",
    Role.OWNER: "Owner: also manages owners",
}


class InvitationForm(forms.Form):
    email = forms.EmailField()
    role = forms.ChoiceField(choices=ROLES, initial=Role.MEMBER)


class MemberForm(forms.Form):
    role = forms.ChoiceField(choices=ROLES)
    role_description = ProseField(
        rows=3,
        required=False,
        help_text="What this person looks after. Agents read it to choose whom to assign work to.",
    )


def _members(page: Page) -> QuerySet[Member]:
    return Member.objects.filter(organisation=page.actor.organisation_id).select_related("user")


def _open_invitations(page: Page) -> QuerySet[Invitation]:
    invitations = Invitation.objects.filter(organisation=page.actor.organisation_id)
    return invitations.filter(revoked_at=None, expires_at__gt=timezone.now()).exclude(email="")


class Members(FormPage):
    section = "members"
    form_class = InvitationForm

    def show(self, form: forms.Form, **context: Any) -> HttpResponse:
        return self.render(
            "console/settings/members.html",
            title="Members",
            form=form,
            members=_members(self).order_by("-is_active", "user__email"),
            invitations=_open_invitations(self).order_by("email"),
            **context,
        )

    def submit(self, email: str, role: str) -> HttpResponse:
        link = invite_member(actor=self.actor, email=email, role=role)
        return self.show(self.blank_form(), invited=email, invitation_link=link)


class EditMember(FormPage):
    section = "members"
    permission = Permission.ADMINISTER
    form_class = MemberForm

    @cached_property
    def subject(self) -> Member:
        return one_of(_members(self), self.kwargs["member_id"])

    def blank_form(self) -> forms.Form:
        subject = self.subject
        return MemberForm(
            initial={"role": subject.role, "role_description": subject.role_description}
        )

    def show(self, form: forms.Form, **context: Any) -> HttpResponse:
        context |= {"title": self.subject.name, "subject": self.subject, "form": form}
        return self.render("console/settings/member.html", **context)

    def submit(self, **typed: str) -> HttpResponse:
        update_member(actor=self.actor, member=self.subject, **typed)
        self.tell(f"Saved the role of {self.subject.name}.")
        return redirect(self.url("members"))


class Deactivate(Action):
    def perform(self, member_id: UUID) -> str:
        member = one_of(_members(self), member_id)
        deactivate_member(actor=self.actor, member=member)
        self.tell(f"Deactivated {member.name}. Their open work is back in the queue.")
        return "/console/" if member == self.member else self.url("members")


class Reactivate(Action):
    def perform(self, member_id: UUID) -> str:
        member = one_of(_members(self), member_id)
        add_member(actor=self.actor, email=member.email, role=member.role)
        self.tell(f"{member.name} is a member again.")
        return self.url("members")


class RevokeInvitation(Action):
    def perform(self, invitation_id: UUID) -> str:
        invitation = one_of(_open_invitations(self), invitation_id)
        revoke_invitation(actor=self.actor, invitation=invitation)
        self.tell(f"The link for {invitation.email} no longer works.")
        return self.url("members")


urlpatterns = [
    path("members/", Members.as_view(), name="members"),
    path("members/<uuid:member_id>/", EditMember.as_view(), name="member"),
    path("members/<uuid:member_id>/deactivate/", Deactivate.as_view(), name="deactivate_member"),
    path("members/<uuid:member_id>/reactivate/", Reactivate.as_view(), name="reactivate_member"),
    path(
        "invitations/<uuid:invitation_id>/revoke/",
        RevokeInvitation.as_view(),
        name="revoke_invitation",
    ),
]
