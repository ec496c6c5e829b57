"""My name, my zone, how I sign in, and my personal tokens."""

from typing import Any
from uuid import UUID

from allauth.mfa.utils import is_mfa_enabled
from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path

from accounts.operations.profiles import known_zones, update_profile
from accounts.operations.tokens import issue_token, revoke_token
from console.forms import FormPage
from console.settings.keys import SECRET_COLUMNS, SECRET_ORDER
from console.settings.lookups import one_of
from console.views import Action


class ProfileForm(forms.Form):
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
    form_class = ProfileForm

    def blank_form(self) -> forms.Form:
        user = self.member.user
        return ProfileForm(initial={"name": user.name, "timezone": user.timezone})

    def show(self, form: forms.Form, **context: Any) -> HttpResponse:
        context["has_second_factor"] = is_mfa_enabled(self.member.user)
        return self.render("console/settings/profile.html", title="Profile", form=form, **context)

    def submit(self, name: str, timezone: str) -> HttpResponse:
        update_profile(actor=self.actor, name=name, timezone=timezone)
        self.tell("Saved your profile.")
        return redirect(self.url("profile"))


class Tokens(FormPage):
    form_class = TokenForm

    def show(self, form: forms.Form, **context: Any) -> HttpResponse:
        tokens = self.member.user.tokens.order_by(*SECRET_ORDER)
        context |= {"rows": tokens, "columns": SECRET_COLUMNS}
        return self.render("console/settings/tokens.html", title="Tokens", form=form, **context)

    def submit(self, name: str) -> HttpResponse:
        secret = issue_token(actor=self.actor, user=self.member.user, name=name)
        return self.show(self.blank_form(), secret=secret)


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
