"""Starting a run by hand."""

from typing import Any

from django import forms
from django.http import QueryDict

from brains import WorkflowSpec
from console.forms import FormPage, ProseField
from console.modeladmin import AdminPage
from runner.chat import start_chat
from workflows.queries.releases import definition_of


def can_be_started(spec: WorkflowSpec) -> bool:
    """Whether to offer it. The engine makes the decision."""
    return spec.type == "RUNNABLE" and not spec.approvers


class StartForm(forms.Form):
    workflow = forms.ChoiceField()
    message = ProseField(rows=5, autofocus=True, required=False)
    variables = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 2, "class": "mono"}),
        help_text="Optional. One name=value on each line.",
    )

    def clean_variables(self) -> dict[str, str]:
        variables = {}
        for line in filter(str.strip, self.cleaned_data["variables"].splitlines()):
            name, equals, value = line.partition("=")
            if not (name.strip() and equals):
                raise forms.ValidationError(f"Write '{line[:40]}' as name=value.")
            variables[name.strip()] = value.strip()
        return variables


class StartRun(AdminPage, FormPage):
    to_get = to_post = "add"
    template_name = "console/runs/start.html"
    title = "Start a run"

    def get_form(self, data: QueryDict | None = None) -> forms.Form:
        form = StartForm(data, initial=self.request.GET.dict())
        specs = definition_of(self.brain.release_id).workflows.values()
        choices = [(spec.code, spec.name) for spec in specs if can_be_started(spec)]
        form.fields["workflow"] = forms.ChoiceField(choices=choices)
        return form

    def submit(self, workflow: str, **typed: Any) -> str:
        return self.url("run", start_chat(actor=self.actor, code=workflow, **typed).run.reference)
