"""The status of a card's work, in words that claim no more than is known."""

from dataclasses import dataclass

from approvals.models import ApprovalRequest, RequestStatus, RequestType
from approvals.policy import policy_for
from feed.models import Item
from inbox.models import Task, TaskStatus
from workflows.models import Run, RunStatus

_DONE = {
    "retry": "Retried",
    "retry_all": "All retried",
    "roll_back": "Rolled back",
    "archived": "Archived",
    "take_over": "Taken over",
    "dismiss": "Dismissed",
}
_TONES = {
    "approved": "green",
    "answered": "green",
    "approved, done": "green",
    "approved, collected": "accent",
    "approved, not collected": "orange",
    "approved, failed": "red",
    "expired": "orange",
    "lapsed": "orange",
    "running": "accent",
    "completed": "green",
    "failed": "red",
}
# All that `outcome_of` reads of a request.
OUTCOME_FIELDS = ("item", "type", "status", "reason", "claimed_at", "outcome_ok", "task__status")


@dataclass(frozen=True)
class CardStatus:
    summary: str
    tone: str = "grey"
    # Markdown: a reply, a reason or an error.
    detail: str = ""
    # It will change by itself, so the card keeps looking.
    is_in_progress: bool = False


def status_of_task(task: Task) -> CardStatus:
    decided = f"{task.decision.capitalize()} by {task.decided_by}. " if task.decision else ""
    match task.status:
        case TaskStatus.PENDING:
            return CardStatus("Waiting for a worker to pick it up.", "accent", is_in_progress=True)
        case TaskStatus.AWAITING_APPROVAL:
            return _waiting(task.request, task.reason)
        case TaskStatus.RUNNING if task.run:
            return _followed_by_run(decided, task.run)
        case TaskStatus.COMPLETED:
            return CardStatus(f"{decided}Completed.", "green", task.response)
        case TaskStatus.FAILED:
            return CardStatus(f"{decided}It failed.", "red", task.reason or task.response)
        case _:
            return CardStatus(f"{decided}Cancelled.", detail=task.reason)


def status_of_waitpoint(waitpoint: ApprovalRequest, run: Run | None) -> CardStatus:
    who = waitpoint.decided_by
    match waitpoint.status:
        case RequestStatus.PENDING:
            return _waiting(waitpoint, "")
        case RequestStatus.EXPIRED if waitpoint.has_lapsed:
            return CardStatus(f"Lapsed. {waitpoint.reason}", "orange")
        case RequestStatus.EXPIRED:
            return CardStatus(f"Expired. {waitpoint.reason}", "orange")
        case RequestStatus.WITHDRAWN:
            return CardStatus("Withdrawn: no answer is needed any more.", detail=waitpoint.reason)
        case RequestStatus.REJECTED:
            verb = "Ended" if waitpoint.type == RequestType.INPUT else "Rejected"
            return CardStatus(f"{verb} by {who}.", detail=waitpoint.reason)
    if waitpoint.outcome_ok is False:
        return CardStatus(f"Approved by {who}, but it failed.", "red", waitpoint.outcome_detail)
    decided = f"{'Answered' if waitpoint.wants_answer else 'Approved'} by {who}. "
    if waitpoint.parks_run and run:
        return _followed_by_run(decided, run)
    if waitpoint.type == RequestType.APPROVAL:
        return _collection_of(waitpoint, decided)
    applied = "The change is live." if waitpoint.type == RequestType.PROPOSAL else ""
    return CardStatus(f"{decided}{applied}".strip(), "green")


def status_of_item(item: Item) -> CardStatus:
    if item.is_open:
        return CardStatus("")
    return CardStatus(f"{_DONE.get(item.resolved_action, 'Resolved')} by {item.resolved_by_name}.")


def outcome_of(item: Item, request: ApprovalRequest | None) -> CardStatus:
    """How a closed item ended, in the few words that its row has room for."""
    if request is None or item.resolved_action in ("take_over", "dismiss"):
        return CardStatus(_DONE.get(item.resolved_action, "Resolved"))
    if request.is_task and request.status == RequestStatus.APPROVED:
        words = request.task.status.lower()
    else:
        words = "lapsed" if request.has_lapsed else request.progress
    return CardStatus(words.capitalize(), _TONES.get(words, "grey"))


def _waiting(request: ApprovalRequest, reason: str) -> CardStatus:
    signed_by = " and ".join(policy_for(request).signed_by())
    summary = f"Signed by {signed_by}. Someone else must approve it too." if signed_by else reason
    return CardStatus(summary, "orange" if signed_by else "grey")


def _collection_of(waitpoint: ApprovalRequest, decided: str) -> CardStatus:
    if waitpoint.outcome_ok:
        return CardStatus(f"{decided}The agent has done it.", "green", waitpoint.outcome_detail)
    if waitpoint.claimed_at:
        summary = f"{decided}The agent has collected it, and has not said how it went."
        return CardStatus(summary, "accent", is_in_progress=True)
    summary = f"Approved, not collected. {waitpoint.decided_by} allowed it; no agent has acted yet."
    return CardStatus(summary, "orange", is_in_progress=True)


def _followed_by_run(decided: str, run: Run) -> CardStatus:
    if run.status == RunStatus.FAILED:
        ending = "was stopped" if run.cancelled else "failed"
        return CardStatus(f"{decided}The run {ending}.", "red", run.error)
    if run.status == RunStatus.COMPLETED:
        return CardStatus(f"{decided}The run completed.", "green", run.response)
    if run.is_parked:
        awaited = "a person" if run.status == RunStatus.AWAITING_INPUT else "another run"
        return CardStatus(f"{decided}The run is waiting for {awaited}.", "orange", "", True)
    if run.execution.worker or run.execution.ready_at:
        doing = "under way" if run.execution.worker else "queued"
        return CardStatus(f"{decided}The run is {doing}.", "accent", is_in_progress=True)
    return CardStatus(f"{decided}The run has replied.", "green", run.response)
