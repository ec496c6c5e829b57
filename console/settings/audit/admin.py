from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin
from django.db.models import Case, OuterRef, Q, TextField, Value, When
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern

from accounts.actor import Actor
from accounts.events import events_visible_to, verbs_used_in
from accounts.models import Brain, Event, Member
from accounts.permissions import Permission
from accounts.queries import brains_visible_to
from console.columns import Column, field_column, template_column
from console.filters import date_input, select
from console.modeladmin import AdminPage, ConsoleAdmin, Rows
from console.previews import plain_text
from console.settings.audit.filters import AuditFilter
from console.settings.audit.rows import AFTER, StartOfEach, fitted, named_details, summary_of
from console.settings.audit.subjects import SubjectPages
from console.site import site
from console.templatetags.console import when
from console.tenants import ConsoleRequest
from console.views import one_of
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
        field_column("actor_name", "Who", "", fitted),
        template_column("console/columns/event.html", "What"),
        field_column("brain_name", "Brain", "fit wide-only", fitted),
    )
    list_per_page = 30
    filterset_class = AuditFilter
    list_filter = ("action", "person", "within", "since", "until")
    export_fields = {
        "at": "created_at",
        "actor": "text__actor_name",
        "actor_kind": "actor_kind",
        "verb": "verb",
        "subject_kind": "subject_kind",
        "subject": "text__subject_label",
        "brain": "brain_name",
        "detail": "text__detail",
        "subject_id": "subject_id",
        **{name: name for name in ("key", "tool", "arguments", "before", "after")},
    }

    def get_urls(self) -> list[URLPattern]:
        return [*super().get_urls(), self.route("audit/<uuid:name>/", EventInFull, "event_text")]

    def get_queryset(self, request: Any) -> Rows:
        renamed = (When(subject_type=old, then=Value(new)) for old, new in _PLAIN_NAMES.items())
        return events_visible_to(Actor.of_member(request.tenant.member)).annotate(
            subject_kind=Case(*renamed, default="subject_type"),
            brain_name=Brain.objects.filter(id=OuterRef("brain_id")).values("name"),
        )

    def get_object(self, request: Any, object_id: str, from_field: Any = None) -> Any:
        return one_of(self.get_queryset(request), object_id)

    def get_filter_controls(self, request: ConsoleRequest) -> dict[str, forms.Field]:
        actor = Actor.of_member(request.tenant.member)
        members = Member.objects.filter(organisation=actor.organisation_id).order_by("user__email")
        verbs = [(verb, verb.capitalize()) for verb in verbs_used_in(actor.organisation_id)]
        return {
            "action": select(verbs, "Action", "Any"),
            "person": select(members.values_list("id", "user__email"), "Who", "Anyone"),
            "within": select(brains_visible_to(actor).values_list("id", "name"), "Brain", "Any"),
            "since": date_input("From", **_CALENDAR),
            "until": date_input("To", **_CALENDAR),
        }

    def for_list(self, rows: Rows) -> Any:
        return rows.defer("text__detail").annotate(start_of_detail=StartOfEach("text__detail"))

    def get_columns(self, request: ConsoleRequest, rows: list[Any]) -> list[Column]:
        pages = SubjectPages(request, rows)
        for event in rows:
            event.address = pages.address_of(event)
            event.summary = summary_of(event.subject_label, event.verb, event.start_of_detail or {})
        return super().get_columns(request, rows)

    def for_export(self, rows: Rows) -> Rows:
        is_change = Q(verb="edited") | Q(text__detail__has_key="was")
        shown = rows.annotate(
            key=_detail("key"),
            tool=_detail("tool", "workflow"),
            arguments=_detail("arguments", "instructions"),
            before=_detail("was"),
            after=Case(When(is_change, then=_detail(*AFTER))),
        )
        return super().for_export(shown)


class EventInFull(AdminPage):
    def get(self, request: HttpRequest, name: UUID) -> HttpResponse:
        event = self.record
        subject = {event.subject_kind: event.subject_label, "id": event.subject_id}
        fields = subject | named_details(event.verb, event.detail)
        heading = f"{event.verb.capitalize()} by {event.actor_name} at {event.created_at}"
        sections = [heading, *(f"{field}:\n{value}" for field, value in fields.items())]
        return plain_text(reveal("\n\n".join(sections)))


def _detail(*names: str) -> Coalesce:
    """The first of these that an event has."""
    values = (KeyTextTransform(name, "text__detail") for name in names)
    return Coalesce(*values, Value(""), output_field=TextField())
