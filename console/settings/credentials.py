"""The names of credentials that agents may ask to use, and who may allow it."""

from functools import partial
from typing import Any

from django import forms
from django.urls import path

from accounts.operations.organisations import set_second_approver_rule
from accounts.permissions import Permission
from approvals.models import Credential
from approvals.operations.credentials import (
    checked_credential_name,
    remove_credential,
    set_credential,
)
from approvals.queries.credentials import credentials_of
from console.forms import FormPage
from console.settings.editing import EditForm
from console.views import Action


class CredentialForm(forms.Form):
    name = forms.CharField(help_text="What agents call it, such as STRIPE_KEY. Never its value.")
    level = forms.TypedChoiceField(
        choices=Credential.Level, coerce=int, initial=Credential.Level.CRITICAL
    )


class LevelForm(EditForm):
    level = forms.TypedChoiceField(choices=Credential.Level, coerce=int)


class Credentials(FormPage):
    section = "credentials"
    permission = Permission.ADMINISTER
    form_class = CredentialForm
    template_name = "console/settings/credentials.html"
    title = "Credentials"

    def get_context(self) -> dict[str, Any]:
        return {"credentials": credentials_of(self.actor), "levels": Credential.Level.choices}

    def submit(self, name: str, level: int) -> str:
        set_credential(actor=self.actor, name=name, level=level)
        self.tell(f"{name} is at level {level}.")
        return self.url("credentials")


class ChangeLevel(Action):
    permission = Permission.ADMINISTER

    def perform(self) -> str:
        name = checked_credential_name(self.typed("name"), field="name")
        listed = Credential.objects.filter(organisation=self.actor.organisation_id, name=name)
        LevelForm(self.request.POST).save(
            self.actor,
            read=lambda: {"level": listed.values_list("level", flat=True).first()},
            write=partial(set_credential, name=name),
        )
        self.tell(f"Saved {name}.")
        return self.url("credentials")


class RemoveCredential(Action):
    def perform(self) -> str:
        remove_credential(actor=self.actor, name=self.request.POST.get("name", ""))
        self.tell("Removed. A name that is not listed counts as level 4.")
        return self.url("credentials")


class SetSecondApproverRule(Action):
    def perform(self) -> str:
        required = self.request.POST.get("state") == "on"
        set_second_approver_rule(actor=self.actor, required=required)
        levels = "every level" if required else "level 4 only"
        self.tell(f"A second approver is needed at {levels}.")
        return self.url("credentials")


urlpatterns = [
    path("credentials/", Credentials.as_view(), name="credentials"),
    path("credentials/level/", ChangeLevel.as_view(), name="change_level"),
    path("credentials/remove/", RemoveCredential.as_view(), name="remove_credential"),
    path("credentials/rule/", SetSecondApproverRule.as_view(), name="second_approver_rule"),
]
