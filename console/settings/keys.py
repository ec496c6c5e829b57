"""A brain's keys. A new one is in the answer to the POST that made it, and nowhere else."""

from typing import Any
from uuid import UUID

from django import forms
from django.db.models import F
from django.http import HttpResponse
from django.urls import path

from accounts.models import BrainKey
from accounts.operations.tokens import issue_key, revoke_key
from accounts.permissions import Permission
from console.forms import FormPage
from console.views import Action


class KeyForm(forms.Form):
    name = forms.CharField(help_text="What will use it. The audit log shows this name.")
    can_approve = forms.BooleanField(
        required=False,
        label="May approve tasks",
        help_text="Leave this off for an agent's key, or it can approve its own work.",
    )


class Keys(FormPage):
    section = "keys"
    permission = Permission.ADMINISTER
    form_class = KeyForm

    def show(self, form: forms.Form, **context: Any) -> HttpResponse:
        keys = BrainKey.objects.filter(brain=self.brain)
        context["keys"] = keys.order_by(F("revoked_at").desc(nulls_first=True), "-created_at")
        return self.render("console/settings/keys.html", title="Keys", form=form, **context)

    def submit(self, name: str, can_approve: bool) -> HttpResponse:
        secret = issue_key(actor=self.actor, brain=self.brain, name=name, can_approve=can_approve)
        return self.show(self.blank_form(), secret=secret)


class RevokeKey(Action):
    def perform(self, key_id: UUID) -> str:
        key = self.find(BrainKey, str(key_id))
        revoke_key(actor=self.actor, key=key)
        self.tell(f"Revoked {key.label}.")
        return self.url("keys")


urlpatterns = [
    path("keys/", Keys.as_view(), name="keys"),
    path("keys/<uuid:key_id>/revoke/", RevokeKey.as_view(), name="revoke_key"),
]
