"""The audit log: who did what, and when."""

import json

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.urls import path

from accounts.actor import Actor
from accounts.filters import EventFilter
from accounts.models import Event
from accounts.permissions import Permission
from console.exports import csv_download
from console.views import Page
from core.paging import page_of

PAGE_ROWS = 50
COLUMNS = ("When", "Who", "Kind", "Did", "Subject type", "Subject", "Brain", "Detail")


class AuditPage(Page):
    section = "audit"
    permission = Permission.ADMINISTER

    def filters(self) -> EventFilter:
        return EventFilter(self.request.GET, actor=Actor.of_member(self.member))


class AuditLog(AuditPage):
    def get(self, request: HttpRequest) -> HttpResponse:
        filters = self.filters()
        page = page_of(filters.matching(), limit=PAGE_ROWS, cursor=request.GET.get("cursor"))
        return self.render(
            "console/settings/audit.html",
            title="Audit log",
            filters=filters.form,
            rows=[(event, filters.brain_names.get(event.brain_id, "")) for event in page.rows],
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
                event.subject_type,
                event.subject_label,
                filters.brain_names.get(event.brain_id, ""),
                json.dumps(event.detail, ensure_ascii=False) if event.detail else "",
            ]

        return csv_download("audit-log", filters.matching(), COLUMNS, cells)


urlpatterns = [
    path("audit/", AuditLog.as_view(), name="audit"),
    path("audit/export/", AuditExport.as_view(), name="export_audit"),
]
