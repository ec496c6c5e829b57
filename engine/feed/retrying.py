"""Trying a failed run again, the way that it was started. The failed one stays as it was."""

from accounts.actor import Actor
from engine.evals import start_eval
from engine.feed.origins import task_of
from engine.runs.starting import request_run
from inbox.operations.tasks import retry_task
from workflows.models import Run


def retry_run(*, actor: Actor, run: Run) -> dict[str, str]:
    """What that produced, for the receipt."""
    if task := task_of(run):
        task = retry_task(actor=actor, task=task)
        return {"task_id": str(task.id), "task_reference": task.reference}
    if run.subject:
        again = start_eval(actor=actor, run=run.subject, code=run.workflow.code)
    else:
        again = request_run(
            actor=actor,
            code=run.workflow.code,
            message=run.input,
            variables=run.variables,
            callback_url=run.callback_url,
        )
    return {"new_run_id": str(again.id), "new_run_reference": again.reference}
