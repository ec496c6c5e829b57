"""What the tools that write to a brain share: making the edit, and saying what became of it."""

from collections.abc import Callable

from brains import BrainDefinition
from brains.edits import Edit
from engine.releases.edits import edit_brain
from runner.tool_calls import ToolCall


def make_edit(call: ToolCall, draft: Callable[[BrainDefinition], Edit]) -> str:
    change = edit_brain(actor=call.actor, run=call.own_run, draft=draft)
    what = f"{change.summary} ({change.edit.path})"
    if change.proposal is None:
        outcome = f"Applied: {what}. It is live."
    elif change.proposal.decided_at:
        outcome = f"Not applied: {what}. This run has proposed it before, and it has been decided."
    else:
        outcome = (
            f"Proposed, not applied: {what}. A person must approve it first, because "
            f"{' and '.join(change.reasons)}. Do not send it again or rely on it."
        )
    return "\n".join([outcome, *(f"Warning: {warning}" for warning in change.warnings)])
