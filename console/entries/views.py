from typing import Any

from django import forms
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse, QueryDict

from accounts.events import timeline
from accounts.models import Role
from accounts.queries import active_members
from console.forms import FormPage, ProseField
from console.modeladmin import AdminPage
from console.previews import Preview, plain_text
from console.views import Action
from core.text import reveal
from grading.effects import CAVEAT, effects_of_entry
from inbox.models import EntryStatus
from inbox.operations.entries import file_entry, update_entry
from inbox.operations.tasks import add_task, workflows_for_tasks
from inbox.queries import tasks_of
from workflows.queries.releases import definition_of

MOST_TASKS = 100
MOST_EVENTS = 60


class TaskForm(forms.Form):
    # The page supplies the choices, and `add_task` checks them.
    workflow_code = forms.CharField(label="Workflow", required=False, widget=forms.Select)
    action = ProseField(label="Instructions", rows=4, required=False)
    assigned_to = forms.CharField(label="Assign to", required=False, widget=forms.Select)


class EntryForm(forms.Form):
    title = forms.CharField()
    body = ProseField(rows=10, help_text="What happened, and why it matters. Markdown works.")
    routing_type = forms.CharField(
        label="Routing type (optional)",
        required=False,
        widget=forms.TextInput({"list": "routing-types", "autocomplete": "off"}),
        help_text="Each workflow that is triggered by this type gets a task.",
    )


class NewEntry(AdminPage, FormPage):
    to_get = to_post = "add"
    form_class = EntryForm
    template_name = "console/entries/new.html"
    title = "New entry"

    def get_context(self) -> dict[str, Any]:
        workflows = definition_of(self.brain.release_id).workflows.values()
        awaited = {each.subject for spec in workflows for each in spec.triggers_from("inbox")}
        return {"routing_types": sorted(awaited - {"*"})}

    def submit(self, **typed: str) -> str:
        entry = file_entry(actor=self.actor, source="Console", **typed)
        return self.url("entry", entry.reference)


class EntryPage(AdminPage, FormPage):
    template_name = "console/entries/detail.html"

    def get_context(self) -> dict[str, Any]:
        entry = self.record
        listed = tasks_of(entry).defer("action", "response").annotate(opening=Left("action", 160))
        tasks = list(listed.reverse()[:MOST_TASKS])[::-1]
        return {
            "title": reveal(entry.title),
            "entry": entry,
            "body": Preview.of(entry.body),
            "tasks": tasks,
            "has_more_tasks": len(tasks) == MOST_TASKS,
            "events": list(timeline(self.actor, entry, *tasks).reverse()[:MOST_EVENTS])[::-1],
            "effects": effects_of_entry(entry),
            "caveat": CAVEAT,
            "has_change_permission": self.admin.has_change_permission(self.request, entry),
        }

    def submit(self, **typed: str) -> str:
        task = add_task(actor=self.actor, entry=self.record, **typed)
        return self.url("task", task.reference)

    def get_form(self, data: QueryDict | None = None) -> forms.Form:
        form = TaskForm(data)
        workflows = workflows_for_tasks(self.actor).values_list("code", "name")
        members = active_members(self.actor.organisation_id).exclude(role=Role.VIEWER)
        form.fields["workflow_code"].widget.choices = [("", "None: a person does it"), *workflows]
        form.fields["assigned_to"].widget.choices = [
            ("", "Nobody"),
            *((member.email, member.name) for member in members),
        ]
        return form


class EntryText(AdminPage):
    def get(self, request: HttpRequest, name: str) -> HttpResponse:
        return plain_text(reveal(self.record.body))


class CompleteEntry(AdminPage, Action):
    def perform(self, name: str) -> str:
        update_entry(actor=self.actor, entry=self.record, status=EntryStatus.COMPLETED)
        self.tell("Completed. Its tasks are as they were.")
        return self.url("entry", self.record.reference)
