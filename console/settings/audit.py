"""The audit log: who did what, and when."""

import json

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.urls import path

from accounts.actor import Actor
from accounts.filters import EventFilter
from accounts.models import Event
from accounts.permissions import Permission
from console.exports import csv_download
from console.views import PAGE_SIZE, Page
from core.paging import page_of

_PLAIN_NAMES = {"brainkey": "key", "personaltoken": "token", "brainfile": "file"}
COLUMNS = ("at", "actor", "actor_kind", "verb", "subject_kind", "subject", "brain", "detail")


class AuditPage(Page):
    section = "audit"
    permission = Permission.ADMINISTER

    def filters(self) -> EventFilter:
        return EventFilter(self.request.GET, actor=Actor.of_member(self.member))


class AuditLog(AuditPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        filters = self.filters()
        page = page_of(filters.matching(), limit=PAGE_SIZE, cursor=request.GET.get("cursor"))
        return self.render(
            "console/settings/audit.html",
            title="Audit log",
            filters=filters.form,
            rows=[(event, _subject_kind(event), filters.brain_name(event)) for event in page.rows],
            next_cursor=page.next_cursor,
        )


class AuditExport(AuditPage):
    def get(self, request: HttpRequest) -> StreamingHttpResponse:
        filters = self.filters()

        def cells(event: Event) -> list[object]:
            return [
                event.created_at,
                event.actor_name,
                event.actor_kind,
                event.verb,
                _subject_kind(event),
                event.subject_label,
                filters.brain_name(event),
                json.dumps(event.detail, ensure_ascii=False) if event.detail else "",
            ]

        return csv_download("audit-log", filters.matching(), COLUMNS, cells)


def _subject_kind(event: Event) -> str:
    return _PLAIN_NAMES.get(event.subject_type, event.subject_type)


urlpatterns = [
    path("audit/", AuditLog.as_view(), name="audit"),
    path("audit/export/", AuditExport.as_view(), name="export_audit"),
]
