"""The audit log: who did what, and when."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Case, OuterRef, Value, When

from accounts.actor import Actor
from accounts.events import events_visible_to
from accounts.filters import EventFilter
from accounts.models import Brain, Event, Member
from accounts.permissions import Permission
from accounts.queries import brains_visible_to
from console.columns import field_column, template_column
from console.filters import date_input, select
from console.modeladmin import ConsoleAdmin, Rows
from console.site import site
from console.templatetags.console import when
from console.tenants import ConsoleRequest
from core.text import reveal

_PLAIN_NAMES = {"brainkey": "key", "personaltoken": "token", "brainfile": "file"}
_CALENDAR = {"min": "2000-01-01", "max": "2999-12-31"}


@admin.register(Event, site=site)
class EventAdmin(ConsoleAdmin):
    section, title = "audit", "Audit log"
    permissions = {"view": Permission.ADMINISTER}
    change_list_template = "console/settings/audit.html"
    list_display = (
        field_column("created_at", "When", "fit muted", when),
        field_column("actor_name", "Who", "", reveal),
        template_column("console/columns/event.html", "What"),
        field_column("brain_name", "Brain", "fit wide-only", str),
    )
    filterset_class = EventFilter
    list_filter = ("person", "within", "since", "until")
    export_fields = {
        "at": "created_at",
        "actor": "text__actor_name",
        "actor_kind": "actor_kind",
        "verb": "verb",
        "subject_kind": "subject_kind",
        "subject": "text__subject_label",
        "brain": "brain_name",
        "detail": "text__detail",
    }

    def get_queryset(self, request: Any) -> Rows:
        renamed = (When(subject_type=old, then=Value(new)) for old, new in _PLAIN_NAMES.items())
        return events_visible_to(Actor.of_member(request.tenant.member)).annotate(
            subject_kind=Case(*renamed, default="subject_type"),
            brain_name=Brain.objects.filter(id=OuterRef("brain_id")).values("name"),
        )

    def get_filter_controls(self, request: ConsoleRequest) -> dict[str, forms.Field]:
        actor = Actor.of_member(request.tenant.member)
        members = Member.objects.filter(organisation=actor.organisation_id).order_by("user__email")
        return {
            "person": select(members.values_list("id", "user__email"), "Who", "Anyone"),
            "within": select(brains_visible_to(actor).values_list("id", "name"), "Brain", "Any"),
            "since": date_input("From", **_CALENDAR),
            "until": date_input("To", **_CALENDAR),
        }
