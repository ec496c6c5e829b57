from collections import Counter
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts.permissions import Permission
from console.forms import FormPage, ProseField
from console.views import PAGE_SIZE, Page
from core.paging import page_of
from inbox.filters import EntryFilter
from inbox.models import EntryStatus, Task, TaskStatus
from inbox.operations.entries import file_entry
from workflows.queries.releases import definition_of

_LISTED = ("id", "reference", "created_at", "title", "source", "routing_type", "status")


class EntryFilterControls(forms.Form):
    status = forms.ChoiceField(required=False, choices=[("", "All"), *EntryStatus.choices])
    routing_type = forms.CharField(required=False)


class EntryForm(forms.Form):
    title = forms.CharField()
    body = ProseField(rows=10, help_text="What happened, and why it matters. Markdown works.")
    routing_type = forms.CharField(
        label="Routing type (optional)",
        required=False,
        widget=forms.TextInput({"list": "routing-types", "autocomplete": "off"}),
        help_text="Each workflow that is triggered by this type gets a task.",
    )


class EntryList(Page):
    section = "entries"

    def get(self, request: HttpRequest) -> HttpResponse:
        entries = EntryFilter(request.GET, actor=self.actor.within(self.brain)).matching()
        page = page_of(entries.values(*_LISTED), limit=PAGE_SIZE, cursor=request.GET.get("cursor"))
        tasks = Task.objects.filter(entry__in=[entry["id"] for entry in page.rows])
        statuses = list(tasks.values_list("entry", "status"))
        counts = Counter(entry_id for entry_id, _ in statuses)
        asking = {entry_id for entry_id, each in statuses if each == TaskStatus.AWAITING_APPROVAL}
        return self.render(
            "console/entries/list.html",
            title="Entries",
            rows=[(entry, counts[entry["id"]], entry["id"] in asking) for entry in page.rows],
            next_cursor=page.next_cursor,
            filters=EntryFilterControls(initial=request.GET.dict()),
            is_filtered=any(request.GET.get(name) for name in EntryFilter.base_filters),
        )


class NewEntry(FormPage):
    section = "entries"
    permission = Permission.ADD_ENTRY
    form_class = EntryForm

    def show(self, form: forms.Form, **context: Any) -> HttpResponse:
        workflows = definition_of(self.brain.release_id).workflows.values()
        awaited = {each.subject for spec in workflows for each in spec.triggers_from("inbox")}
        context["routing_types"] = sorted(awaited - {"*"})
        return self.render("console/entries/new.html", title="New entry", form=form, **context)

    def submit(self, **typed: str) -> HttpResponse:
        entry = file_entry(actor=self.actor, source="Console", **typed)
        return redirect(self.url("entry", entry.reference))
