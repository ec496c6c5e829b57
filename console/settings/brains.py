"""The organisation's brains, and who owns each."""

from functools import partial
from typing import Any

from django import forms
from django.urls import path

from accounts.actor import Actor
from accounts.operations.organisations import ensure_brain, set_brain_owner
from accounts.permissions import Permission
from accounts.queries import active_members, brains_visible_to, find_brain
from console.forms import FormPage
from console.settings.editing import EditForm
from console.tenants import Tenant
from console.views import Action


class BrainForm(forms.Form):
    brain = forms.CharField(
        label="Short name", help_text="Lower-case letters, digits and hyphens, such as billing."
    )


class OwnerForm(EditForm):
    email = forms.CharField(label="Owner")


class Brains(FormPage):
    section = "brains"
    form_class = BrainForm
    template_name = "console/settings/brains.html"
    title = "Brains"

    def get_context(self) -> dict[str, Any]:
        brains = brains_visible_to(Actor.of_member(self.member)).select_related("owner__user")
        members = list(active_members(self.actor.organisation_id))
        return {"rows": [Tenant(self.member, brain) for brain in brains], "members": members}

    def submit(self, brain: str) -> str:
        made = ensure_brain(actor=Actor.of_member(self.member), slug=brain)
        return Tenant(self.member, made).url("home")


class ChangeOwner(Action):
    def perform(self, slug: str) -> str:
        actor = Actor.of_member(self.member)
        brain = find_brain(actor, slug)
        actor.require(Permission.ADMINISTER)
        OwnerForm(self.request.POST).save(
            actor,
            read=lambda: {"email": str(brain.locked().owner or "")},
            write=partial(set_brain_owner, brain=brain),
        )
        self.tell(f"{brain.name} belongs to {find_brain(actor, slug).owner}.")
        return self.url("brains")


urlpatterns = [
    path("brains/", Brains.as_view(), name="brains"),
    path("brains/<slug:slug>/owner/", ChangeOwner.as_view(), name="change_owner"),
]
