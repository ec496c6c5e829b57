"""A brain's keys. A new one is in the answer to the POST that made it, and nowhere else."""

from functools import partial
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin
from django.db.models import F
from django.http import HttpResponse
from django.urls import URLPattern
from django.utils.html import format_html
from django.utils.safestring import SafeString

from accounts.models import BrainKey, KeyScope
from accounts.operations.tokens import issue_key, revoke_key
from accounts.permissions import Permission
from console.columns import field_column, template_column
from console.modeladmin import AdminPage, ChangeListWithForm, ConsoleAdmin
from console.site import site
from console.templatetags.console import when
from console.views import Action

# Personal tokens are listed in the same way.
SECRET_ORDER = (F("revoked_at").desc(nulls_first=True), "-created_at")
SECRET_COLUMNS = (
    template_column("console/columns/secret.html", "Name", "row-header"),
    field_column("hint", "Begins", "wide-only", partial(format_html, "<code>{}…</code>")),
    field_column("created_at", "Made", "fit muted wide-only", when),
    template_column(
        "console/columns/revoke.html",
        SafeString('<span class="unseen">Actions</span>'),
        "fit number",
    ),
)


@admin.register(BrainKey, site=site)
class KeyAdmin(ConsoleAdmin):
    section, title = "keys", "Keys"
    permissions = dict.fromkeys(("view", "add", "change"), Permission.ADMINISTER)
    change_list_template = "console/settings/keys.html"
    list_display = (
        SECRET_COLUMNS[0],
        field_column("scopes", "Scopes", "", ", ".join),
        *SECRET_COLUMNS[1:],
    )
    ordering = SECRET_ORDER

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("keys/", Keys, "keys"),
            self.route("keys/<uuid:name>/revoke/", RevokeKey, "revoke_key"),
        ]


class KeyForm(forms.Form):
    name = forms.CharField(help_text="What will use it. The audit log shows this name.")
    scopes = forms.MultipleChoiceField(
        label_suffix="",
        choices=KeyScope,
        initial=[KeyScope.ASK, KeyScope.REPORT],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one."},
    )
    can_approve = forms.BooleanField(
        required=False,
        label="May approve tasks",
        help_text="It also needs run and read. Leave this off for an agent's key.",
    )


class Keys(ChangeListWithForm):
    form_class = KeyForm

    def submit(self, **typed: Any) -> HttpResponse:
        return self.show(secret=issue_key(actor=self.actor, brain=self.brain, **typed))


class RevokeKey(AdminPage, Action):
    def perform(self, name: UUID) -> str:
        revoke_key(actor=self.actor, key=self.record)
        self.tell(f"Revoked {self.record.label}.")
        return self.url("keys")
