"""What the buttons on a run's page do."""

from collections.abc import Callable
from typing import cast

from django.http import HttpResponse

from console.errors import is_from_script
from console.modeladmin import AdminPage
from console.views import Action
from engine.runs.evals import start_eval
from grading.operations import clear_correction, correct_grade
from runner.chat import send_message
from workflows.models import Run


class RunAction(AdminPage, Action):
    """Sent by htmx from the run's page, so that a refusal leaves what was typed in place."""

    # Given to `as_view`, if it takes only the actor and the run.
    operation = cast(Callable[..., object], None)

    def perform(self, name: str) -> str | HttpResponse:
        self.act(self.record)
        if is_from_script(self.request):
            return HttpResponse(status=204, headers={"HX-Trigger": "run-changed"})
        return self.url("run", self.record.reference)

    def act(self, run: Run) -> None:
        self.operation(actor=self.actor, run=run)


class SendMessage(RunAction):
    def act(self, run: Run) -> None:
        send_message(actor=self.actor, run=run, message=self.typed("message"))


class GradeAction(RunAction):
    to_post = "view"  # Grading has a permission of its own, which its operations check.


class RunEval(GradeAction):
    def act(self, run: Run) -> None:
        start_eval(actor=self.actor, run=run, code=self.typed("eval"))


class CorrectGrade(GradeAction):
    def act(self, run: Run) -> None:
        grade, reason = self.typed("grading"), self.typed("reason")
        correct_grade(actor=self.actor, run_name=run.id, grade=grade, reason=reason)


class ClearCorrection(GradeAction):
    def act(self, run: Run) -> None:
        clear_correction(actor=self.actor, run_name=run.id)
