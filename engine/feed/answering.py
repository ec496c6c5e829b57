"""A run has stopped to ask a person, who answers it, takes its work over, or dismisses it."""

from accounts.actor import Actor
from approvals.models import ApprovalRequest, RequestStatus
from approvals.operations.requests import close_request, lock, require_pending
from approvals.policy import policy_for
from core.errors import Conflict
from core.limits import NOTE_CHARACTERS
from core.text import checked_text
from engine.runs.finishing import cancel_run
from engine.tasks import route_tasks
from feed.models import Item
from inbox.models import EntryStatus, Task
from inbox.operations.entries import file_entry
from inbox.operations.tasks import create_task
from inbox.queries import task_behind
from workflows.models import Run
from workflows.queries.runs import outermost


def lock_question(item: Item) -> ApprovalRequest:
    question = ApprovalRequest.objects.filter(item=item).first()
    if question is None or question.run is None:
        raise Conflict("The run that asked is gone. Resolve or archive this item.")
    outermost(question.run).locked()
    return lock(question)


def answer_run(
    *, actor: Actor, question: ApprovalRequest, action: str, text: str
) -> dict[str, str]:
    """Act on a locked question, and return what that produced, for the receipt."""
    policy_for(question).require_say(actor)
    require_pending(question)
    is_answer = action == "answer"
    checked_text(text, field="input", limit=NOTE_CHARACTERS, required=is_answer)
    status = RequestStatus.APPROVED if is_answer else RequestStatus.REJECTED
    close_request(question, actor=actor, status=status, reason=text, action=action)
    if is_answer:
        return {"delivery_id": question.source_id, "input": text}

    run = outermost(Run.objects.get(requests=question))
    reason = "taken over" if action == "take_over" else "dismissed"
    cancel_run(actor=actor, run=run, reason=text or reason)
    if action != "take_over":
        return {}
    task = _task_for_the_person(actor, run, question)
    return {"task_id": str(task.id), "task_reference": task.reference}


def _task_for_the_person(actor: Actor, run: Run, question: ApprovalRequest) -> Task:
    handover = f"Taken over from run {run.reference}, which asked:\n\n{question.body}"
    if cancelled := task_behind(run):
        entry, action = cancelled.entry.locked(), f"{cancelled.action}\n\n{handover}".strip()
    else:
        entry = file_entry(
            actor=actor,
            title=question.title,
            body=run.input.strip() or question.body,
            source=run.workflow.code,
            status=EntryStatus.PROCESSED,
        )
        action = handover
    task = create_task(actor=actor, entry=entry, action=action, assignee=actor.member)
    route_tasks([task.id])
    return task
