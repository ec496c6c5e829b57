"""My name, my zone, how I sign in, and my personal tokens."""

from typing import Any
from uuid import UUID

from allauth.mfa.utils import is_mfa_enabled
from django import forms
from django.http import HttpResponse, QueryDict
from django.urls import path

from accounts.operations.profiles import known_zones, update_profile
from accounts.operations.tokens import issue_token, revoke_token
from console.forms import FormPage
from console.settings.editing import EditForm
from console.settings.keys import SECRET_COLUMNS, SECRET_ORDER
from console.views import Action, one_of


class ProfileForm(EditForm):
    name = forms.CharField(required=False, widget=forms.TextInput({"autocomplete": "name"}))
    timezone = forms.ChoiceField(
        label="Time zone",
        required=False,
        choices=lambda: [("", "Follow my browser"), *((zone, zone) for zone in known_zones())],
        help_text="Times are shown in this zone. Chart days stay in the brain's.",
    )


class TokenForm(forms.Form):
    name = forms.CharField(help_text="Where you will use it, such as a laptop.")


class Profile(FormPage):
    template_name = "console/settings/profile.html"
    title = "Profile"

    def get_form(self, data: QueryDict | None = None) -> forms.Form:
        user = self.member.user
        return ProfileForm(data, initial={"name": user.name, "timezone": user.timezone})

    def get_context(self) -> dict[str, Any]:
        return {"has_second_factor": is_mfa_enabled(self.member.user)}

    def submit(self, **_: str) -> str:
        ProfileForm(self.request.POST).save(
            self.actor, read=lambda: vars(self.member.user.locked()), write=update_profile
        )
        self.tell("Saved your profile.")
        return self.url("profile")


class Tokens(FormPage):
    form_class = TokenForm
    template_name = "console/settings/tokens.html"
    title = "Tokens"

    def get_context(self) -> dict[str, Any]:
        return {"rows": self.member.user.tokens.order_by(*SECRET_ORDER), "columns": SECRET_COLUMNS}

    def submit(self, name: str) -> HttpResponse:
        secret = issue_token(actor=self.actor, user=self.member.user, name=name)
        return self.show(secret=secret)


class RevokeToken(Action):
    def perform(self, token_id: UUID) -> str:
        token = one_of(self.member.user.tokens.all(), token_id)
        revoke_token(actor=self.actor, token=token)
        self.tell(f"Revoked {token.label}.")
        return self.url("tokens")


urlpatterns = [
    path("profile/", Profile.as_view(), name="profile"),
    path("profile/tokens/", Tokens.as_view(), name="tokens"),
    path("profile/tokens/<uuid:token_id>/revoke/", RevokeToken.as_view(), name="revoke_token"),
]
