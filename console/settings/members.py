"""Who belongs to the organisation: inviting, changing a role, deactivating."""

from functools import partial
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpResponse, QueryDict
from django.urls import URLPattern
from django.utils import timezone
from django.utils.safestring import SafeString

from accounts.models import Invitation, Member, Role
from accounts.operations.invitations import invite_member, revoke_invitation
from accounts.operations.members import add_member
from accounts.permissions import Permission
from console.columns import clipped, field_column, styled, template_column
from console.forms import FormPage, ProseField
from console.modeladmin import AdminPage, ChangeListWithForm, ConsoleAdmin, Rows
from console.settings.editing import EditForm
from console.site import site
from console.templatetags.console import when
from console.views import Action, Page, one_of
from engine.members import change_member, deactivate_member

ROLES = {
    Role.VIEWER: "Viewer: reads everything",
    Role.MEMBER: "Member: also decides their own work, and adds entries",
    Role.MANAGER: "Manager: decides and assigns anything, and grades",
    Role.ADMIN: "Admin: also manages members, keys and brains",
    Role.OWNER: "Owner: also manages owners",
}


@admin.register(Member, site=site)
class MemberAdmin(ConsoleAdmin):
    section, title = "members", "Members"
    permissions = dict.fromkeys(("add", "change"), Permission.ADMINISTER)
    change_list_template = "console/settings/members.html"
    list_display = (
        template_column("console/columns/member.html", "Member", "row-header"),
        "role",
        field_column("role_description", "Looks after", "wide-only", clipped(140)),
        field_column("created_at", "Joined", "fit muted wide-only", when),
    )
    ordering = ("-is_active", "user__email")

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("members/", Members, "members"),
            self.route("members/<uuid:name>/", EditMember, "member"),
            self.route("members/<uuid:name>/deactivate/", Deactivate, "deactivate_member"),
            self.route("members/<uuid:name>/reactivate/", Reactivate, "reactivate_member"),
            self.route("invitations/<uuid:id>/revoke/", RevokeInvitation, "revoke_invitation"),
        ]

    def get_queryset(self, request: Any) -> Rows:
        members = Member.objects.filter(organisation=request.tenant.member.organisation_id)
        return members.select_related("user")

    def get_object(self, request: Any, object_id: str, from_field: Any = None) -> Any:
        return one_of(self.get_queryset(request), object_id)

    @styled("fit")
    @admin.display(description="Role")
    def role(self, member: Member) -> str:
        if member.is_active:
            return member.get_role_display()
        return SafeString('<span class="tag red">Deactivated</span>')


class InvitationForm(forms.Form):
    email = forms.EmailField()
    role = forms.ChoiceField(choices=ROLES, initial=Role.MEMBER)


class MemberForm(EditForm):
    role = forms.ChoiceField(choices=ROLES)
    role_description = ProseField(
        rows=3,
        required=False,
        help_text="What this person looks after. Agents read it to choose whom to assign work to.",
    )


def _open_invitations(page: Page) -> QuerySet[Invitation]:
    invitations = Invitation.objects.filter(organisation=page.actor.organisation_id)
    return invitations.filter(revoked_at=None, expires_at__gt=timezone.now()).exclude(email="")


class Members(ChangeListWithForm):
    form_class = InvitationForm

    def get_context(self) -> dict[str, Any]:
        return {"invitations": _open_invitations(self).order_by("email")}

    def submit(self, email: str, role: str) -> HttpResponse:
        link = invite_member(actor=self.actor, email=email, role=role)
        return self.show(invited=email, invitation_link=link)


class EditMember(AdminPage, FormPage):
    to_get = "change"
    template_name = "console/settings/member.html"

    def get_form(self, data: QueryDict | None = None) -> forms.Form:
        return MemberForm(data, initial=vars(self.record))

    def get_context(self) -> dict[str, Any]:
        return {"title": self.record.name, "subject": self.record}

    def submit(self, **_: str) -> str:
        MemberForm(self.request.POST).save(
            self.actor,
            read=lambda: vars(self.record.locked()),
            write=partial(change_member, member=self.record),
        )
        self.tell(f"Saved the role of {self.record.name}.")
        return self.url("members")


class Deactivate(AdminPage, Action):
    def perform(self, name: UUID) -> str:
        deactivate_member(actor=self.actor, member=self.record)
        self.tell(f"Deactivated {self.record.name}. Their open work is back in the queue.")
        return "/console/" if self.record == self.member else self.url("members")


class Reactivate(AdminPage, Action):
    def perform(self, name: UUID) -> str:
        add_member(actor=self.actor, email=self.record.email, role=self.record.role)
        self.tell(f"{self.record.name} is a member again.")
        return self.url("members")


class RevokeInvitation(AdminPage, Action):
    def perform(self, id: UUID) -> str:
        invitation = one_of(_open_invitations(self), id)
        revoke_invitation(actor=self.actor, invitation=invitation)
        self.tell(f"The link for {invitation.email} no longer works.")
        return self.url("members")
