"""A failed run reaches the feed. Failures of one workflow with one cause share a card."""

from collections.abc import Mapping, Sequence
from typing import Any

from core.limits import NOTE_CHARACTERS
from core.masking import mask_secrets
from core.text import shortened
from feed.failures import fingerprint
from feed.models import Action, AttentionClass, Item, ItemKind, Priority
from feed.operations.items import SOURCES_KEPT, raise_item
from feed.operations.rows import update
from workflows.models import Execution, Origin, Run

RETRY = Action(
    id="retry",
    label="Retry",
    effect="The latest of these runs is tried again, as a new task or run.",
    irreversible=True,
)
RETRY_ALL = Action(
    id="retry_all",
    label="Retry all",
    effect=f"Each of these runs is tried again, {SOURCES_KEPT} at a press.",
    irreversible=True,
)
# We can't start somebody else's agent, and a called workflow belongs to its caller.
RETRIABLE = (Origin.API, Origin.CHAT, Origin.TASK, Origin.EVAL)
_SUMMARY_CHARACTERS = 160


def report_failed_run(run: Run) -> None:
    """Call it in the transaction that failed the run. Stopping a run is not a failure."""
    if run.cancelled:
        return
    # Masked before it is cut, or half of a secret could be left unrecognised.
    error = mask_secrets(run.error.strip()) or "No reason was given."
    code = run.workflow.code
    item = raise_item(
        brain=run.brain,
        kind=ItemKind.FAILED_RUN,
        source_id=str(run.id),
        title=f"{code} failed: {shortened(error.splitlines()[0], _SUMMARY_CHARACTERS)}",
        body=shortened(error, NOTE_CHARACTERS),
        sender_type="system",
        sender_name=code,
        priority=Priority.HIGH,
        thread_key=f"failure:{run.workflow_id}:{fingerprint(error.replace(run.reference, '#'))}",
        attention_class=AttentionClass.REPAIR,
        actions=[RETRY] if run.origin in RETRIABLE else [],
        payload=_payload(run),
    )
    if run.origin in RETRIABLE:
        if "earlier_source_ids" not in item.payload:  # any before it were closed with the card
            Execution.objects.filter(failure_item_id=item.id).update(failure_item_id=None)
        run.execution.change(failure_item_id=item.id)
    if item.offers("retry") and (actions := _actions(item.payload)) != item.actions:
        update([item], actions=actions)


def show_failures(item: Item, runs: Sequence[Run]) -> None:
    """Leave a locked card open, for just these of its runs. The latest comes first."""
    latest, *earlier = runs
    payload = _payload(latest)
    if earlier:
        payload["earlier_source_ids"] = [str(run.id) for run in earlier]
    update([item], source_id=str(latest.id), payload=payload, actions=_actions(payload))


def _payload(run: Run) -> dict[str, Any]:
    return {
        "type": "failed_run",
        "run_id": str(run.id),
        "run_reference": run.reference,
        "workflow_code": run.workflow.code,
    }


def _actions(payload: Mapping[str, Any]) -> list[Action]:
    return [RETRY, RETRY_ALL] if "earlier_source_ids" in payload else [RETRY]
