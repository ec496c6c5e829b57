"""Grading a run from its page."""

from django.http import HttpResponse

from brains import WorkflowSpec
from console.errors import is_from_script
from console.views import Action
from engine.runs.evals import start_eval
from grading.operations import clear_correction, correct_grade
from workflows.models import Run


def can_be_started(spec: WorkflowSpec) -> bool:
    """Whether to offer it. The engine makes the decision."""
    return spec.type == "RUNNABLE" and not spec.approvers


class RunAction(Action):
    """Sent by htmx from the run's page, so that a refusal leaves what was typed in place."""

    def perform(self, name: str) -> str | HttpResponse:
        run = self.find(Run.objects.select_related("workflow"), name)
        self.act(run)
        if is_from_script(self.request):
            return HttpResponse(status=204, headers={"HX-Trigger": "run-changed"})
        return self.url("run", run.reference)

    def act(self, run: Run) -> None:
        raise NotImplementedError

    def typed(self, field: str) -> str:
        return as_typed(self.request.POST.get(field, ""))


class RunEval(RunAction):
    def act(self, run: Run) -> None:
        start_eval(actor=self.actor, run=run, code=self.typed("eval"))


class CorrectGrade(RunAction):
    def act(self, run: Run) -> None:
        grade, reason = self.typed("grading"), self.typed("reason")
        correct_grade(actor=self.actor, run_name=run.id, grade=grade, reason=reason)


class ClearCorrection(RunAction):
    def act(self, run: Run) -> None:
        clear_correction(actor=self.actor, run_name=run.id)


def as_typed(text: str) -> str:
    # Browsers send each line break as CRLF.
    return text.replace("\r\n", "\n")
