"""Starting a run, replying to it and stopping it."""

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from accounts.permissions import Permission
from console.runs.actions import RunAction, as_typed, can_be_started
from console.views import Page, show_on_form
from core.errors import Invalid
from engine.runs.finishing import cancel_parked_run
from runner.chat import close_chat, send_message, start_chat, stop_turn
from workflows.models import Run
from workflows.queries.releases import definition_of


class StartForm(forms.Form):
    workflow = forms.ChoiceField()
    message = forms.CharField(required=False, widget=forms.Textarea({"rows": 5, "autofocus": True}))
    variables = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 2, "class": "mono"}),
        help_text="Optional. One name=value on each line.",
    )

    def clean_message(self) -> str:
        return as_typed(self.cleaned_data["message"])

    def clean_variables(self) -> dict[str, str]:
        variables = {}
        for line in filter(str.strip, self.cleaned_data["variables"].splitlines()):
            name, equals, value = line.partition("=")
            if not (name.strip() and equals):
                raise forms.ValidationError(f"Write '{line[:40]}' as name=value.")
            variables[name.strip()] = value.strip()
        return variables


class StartRun(Page):
    section = "runs"
    permission = Permission.RUN

    def get(self, request: HttpRequest) -> HttpResponse:
        return self._show(self._offering(StartForm(initial=request.GET.dict())))

    def post(self, request: HttpRequest) -> HttpResponse:
        form = self._offering(StartForm(request.POST))
        if form.is_valid():
            given = form.cleaned_data
            try:
                turn = start_chat(
                    actor=self.actor,
                    code=given["workflow"],
                    message=given["message"],
                    variables=given["variables"],
                )
            except Invalid as error:
                show_on_form(form, error)
            else:
                return HttpResponseRedirect(self.url("run", turn.run.reference))
        return self._show(form, status=400)

    def _offering(self, form: StartForm) -> StartForm:
        specs = definition_of(self.brain.release_id).workflows.values()
        choices = [(spec.code, spec.name) for spec in specs if can_be_started(spec)]
        form.fields["workflow"] = forms.ChoiceField(choices=choices)
        return form

    def _show(self, form: StartForm, status: int = 200) -> HttpResponse:
        return self.render("console/runs/start.html", status, title="Start a run", form=form)


class StopRun(RunAction):
    def act(self, run: Run) -> None:
        stop_turn(actor=self.actor, run=run)


class CancelRun(RunAction):
    def act(self, run: Run) -> None:
        cancel_parked_run(actor=self.actor, run=run)


class SendMessage(RunAction):
    def act(self, run: Run) -> None:
        send_message(actor=self.actor, run=run, message=self.typed("message"))


class CloseChat(RunAction):
    def act(self, run: Run) -> None:
        close_chat(actor=self.actor, run=run)
