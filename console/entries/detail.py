from functools import cached_property
from typing import Any

from django import forms
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts.events import timeline
from accounts.models import Role
from accounts.queries import active_members
from console.forms import FormPage, ProseField
from console.previews import Preview, plain_text
from console.views import Action, Page
from core.text import reveal
from grading.effects import CAVEAT, effects_of_entry
from inbox.models import Entry, EntryStatus
from inbox.operations.entries import update_entry
from inbox.operations.tasks import add_task, workflows_for_tasks
from inbox.queries import tasks_of

MOST_TASKS = 100
MOST_EVENTS = 60


class TaskForm(forms.Form):
    # The page supplies the choices, and `add_task` checks them.
    workflow_code = forms.CharField(label="Workflow", required=False, widget=forms.Select)
    action = ProseField(label="Instructions", rows=4, required=False)
    assigned_to = forms.CharField(label="Assign to", required=False, widget=forms.Select)


class EntryPage(FormPage):
    section = "entries"
    form_class = TaskForm

    @cached_property
    def entry(self) -> Entry:
        return self.find(Entry, self.kwargs["name"])

    def show(self, form: forms.Form, **context: Any) -> HttpResponse:
        entry = self.entry
        listed = tasks_of(entry).defer("action", "response").annotate(opening=Left("action", 160))
        tasks = list(listed.reverse()[:MOST_TASKS])[::-1]
        self._offer_choices(form)
        return self.render(
            "console/entries/detail.html",
            title=reveal(entry.title),
            entry=entry,
            body=Preview.of(entry.body),
            tasks=tasks,
            has_more_tasks=len(tasks) == MOST_TASKS,
            events=list(timeline(self.actor, entry, *tasks).reverse()[:MOST_EVENTS])[::-1],
            effects=effects_of_entry(entry),
            caveat=CAVEAT,
            form=form,
            **context,
        )

    def submit(self, **typed: str) -> HttpResponse:
        entry = self.entry
        task = add_task(actor=self.actor, entry=entry, **typed)
        return redirect(self.url("task", task.reference))

    def _offer_choices(self, form: forms.Form) -> None:
        workflows = workflows_for_tasks(self.actor).values_list("code", "name")
        members = active_members(self.actor.organisation_id).exclude(role=Role.VIEWER)
        form.fields["workflow_code"].widget.choices = [("", "None: a person does it"), *workflows]
        form.fields["assigned_to"].widget.choices = [
            ("", "Nobody"),
            *((member.email, member.name) for member in members),
        ]


class EntryText(Page):
    def get(self, request: HttpRequest, name: str) -> HttpResponse:
        return plain_text(reveal(self.find(Entry, name).body))


class CompleteEntry(Action):
    def perform(self, name: str) -> str:
        entry = self.find(Entry, name)
        update_entry(actor=self.actor, entry=entry, status=EntryStatus.COMPLETED)
        self.tell("Completed. Its tasks are as they were.")
        return self.url("entry", entry.reference)
