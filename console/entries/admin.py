from typing import Any

from django.contrib import admin
from django.db.models import Exists, Func, IntegerField, OuterRef
from django.urls import URLPattern
from django.utils.safestring import SafeString

from accounts.permissions import Permission
from console.columns import clipped, field_column, row_link, styled
from console.entries import views
from console.modeladmin import ConsoleAdmin, Rows
from console.site import site
from console.templatetags.console import status, when
from inbox.filters import EntryFilter
from inbox.models import Entry, Task, TaskStatus
from search.sources import ENTRIES


@admin.register(Entry, site=site)
class EntryAdmin(ConsoleAdmin):
    section, title = "entries", "Entries"
    permissions = {"add": Permission.ADD_ENTRY, "change": Permission.TRIAGE}
    change_list_template = "console/entries/list.html"
    list_display = (
        "entry",
        field_column("status", "Status", "fit", status),
        "task_summary",
        field_column("routing_type", "Routing type", "fit mono muted wide-only", clipped(24)),
        field_column("created_at", "Filed", "fit muted wide-only", when),
    )
    filterset_class = EntryFilter
    list_filter = ("status", "routing_type")
    search_fields = ENTRIES.texts

    def get_urls(self) -> list[URLPattern]:
        return [
            *super().get_urls(),
            self.route("entries/new/", views.NewEntry, "new_entry"),
            self.route("entries/<name>/", views.EntryPage, "entry"),
            self.route("entries/<name>/text/", views.EntryText, "entry_text"),
            self.route("entries/<name>/complete/", views.CompleteEntry, "complete_entry"),
        ]

    def for_list(self, rows: Rows) -> Any:
        tasks = Task.objects.filter(entry=OuterRef("id"))
        return rows.only("reference", "created_at", "title", "routing_type", "status").annotate(
            task_count=tasks.values(
                count=Func("entry", function="COUNT", output_field=IntegerField())
            ),
            is_asking=Exists(tasks.filter(status=TaskStatus.AWAITING_APPROVAL)),
        )

    @styled("fill clip")
    @admin.display(description="Entry")
    def entry(self, entry: Entry) -> str:
        return row_link("entry", entry.reference, clipped(160)(entry.title))

    @styled("fit wide-only")
    @admin.display(description="Tasks")
    def task_summary(self, entry: Any) -> str:
        if entry.is_asking:
            return SafeString('<span class="tag orange">Awaiting approval</span>')
        return str(entry.task_count or "")
