"""A failed run reaches the feed. Failures of one workflow with one cause share a card."""

from core.limits import NOTE_CHARACTERS
from core.masking import mask_secrets
from core.text import shortened
from feed.failures import fingerprint
from feed.models import Action, AttentionClass, ItemKind, Priority
from feed.operations.items import SOURCES_KEPT, raise_item
from feed.operations.rows import update
from workflows.models import Origin, Run

RETRY = Action(
    id="retry",
    label="Retry",
    effect="The latest of these runs is tried again, as a new task or run.",
    irreversible=True,
)
RETRY_ALL = Action(
    id="retry_all",
    label="Retry all",
    effect=f"Each run since this card was last closed is tried again, up to {SOURCES_KEPT}.",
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
        payload={
            "type": "failed_run",
            "run_id": str(run.id),
            "run_reference": run.reference,
            "workflow_code": code,
        },
    )
    if item.offers("retry"):
        actions = [RETRY, RETRY_ALL] if "earlier_source_ids" in item.payload else [RETRY]
        if actions != item.actions:
            update([item], actions=actions)
