"""Runs, steps and grades for the console's pages to show."""

from datetime import datetime, timedelta

from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Brain
from engine.runs.recording import record_run
from grading.operations import grade_run
from inbox.operations.entries import file_entry
from workflows.models import Run, Step


def add_run(brain, grade=None, *, code="support", days_ago=0, entry=None, **fields):
    actor = Actor.system(brain)
    fields.setdefault("created_at", timezone.now() - timedelta(days=days_ago))
    run = record_run(actor=actor, workflow_code=code, **fields)
    if grade is None:
        return run
    return grade_run(actor=actor, run_name=run.id, grade=grade, entry_reference=entry)


def add_entry(brain, title="Refund promised twice", body="The agent repeated itself."):
    return file_entry(actor=Actor.system(brain), title=title, body=body)


def add_steps(run, steps):
    Step.objects.bulk_create(Step(run=run, position=n, **step) for n, step in enumerate(steps))
    run.change(step_count=len(steps))
    return run


def tool_rounds(count):
    """Two steps a round: the model asks for an order, and the tool answers."""
    for number in range(count):
        call = {"id": f"call-{number}", "name": "find_order", "arguments": {"order": number}}
        yield {"role": "assistant", "content": f"Looking up {number}.", "tool_calls": [call]}
        yield {
            "role": "tool",
            "content": f"Order {number} has shipped.",
            "tool_call_id": call["id"],
            "tool_name": call["name"],
            "arguments": call["arguments"],
        }


def run_on_server(organisation, rounds=0, at=None, finding=None, copies=0, **fields):
    """For `server.call`. Gives the run's reference."""
    brain = Brain.objects.get(organisation__slug=organisation)
    if at:
        fields["created_at"] = datetime.fromisoformat(at)
    if finding:
        fields["entry"] = add_entry(brain, **finding).reference
    run = add_steps(add_run(brain, **fields), list(tool_rounds(rounds)))
    alike = {"brain": brain, "workflow": run.workflow, "status": run.status, "origin": run.origin}
    Run.objects.bulk_create(Run(**alike) for _ in range(copies))
    return run.reference


def seed(server, tenant, **fields):
    return server.call(f"{__name__}.run_on_server", organisation=tenant.organisation, **fields)
