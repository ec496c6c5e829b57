"""How a request for approval ended."""

import json
from dataclasses import dataclass, field
from enum import StrEnum

from signalbox.errors import SignalboxError
from signalbox.exchange import Document


class Status(StrEnum):
    APPROVED = "APPROVED"
    REJECTED = "REJECTED"
    EXPIRED = "EXPIRED"
    """Nobody answered in time, or the approval lapsed before it was claimed."""
    WITHDRAWN = "WITHDRAWN"
    TAKEN = "TAKEN"
    """Approved, but the approval was claimed before: by another caller, or an earlier call."""
    UNAVAILABLE = "UNAVAILABLE"
    """The server stayed away, or answered with something that is not a decision."""


@dataclass(frozen=True, kw_only=True)
class Decision:
    """True only for an explicit approval that this caller has claimed."""

    status: Status
    id: str | None = None
    arguments: Document = field(default_factory=dict)
    """What was approved. Act on these, not on the ones you sent: they may have been edited."""
    edited: bool = False
    reason: str = ""
    """The person's words: a note, why they refused, or the answer to a question."""
    decided_by: str | None = None
    claimant: str | None = None
    repeated: bool = False
    """Nobody was asked: this run made the same call before, and it was rejected."""
    outcome: Document | None = None
    """With TAKEN, the `ok` and `detail` that whoever used the approval has reported."""

    @property
    def approved(self) -> bool:
        return self.status == Status.APPROVED

    def __bool__(self) -> bool:
        return self.approved

    @property
    def message(self) -> str:
        """What happened, in words for a model."""
        person = self.decided_by or "A person"
        if self.approved and self.edited:
            summary = (
                f"{person} changed the arguments to "
                f"{json.dumps(self.arguments, ensure_ascii=False)} and approved the call. "
                "The change is deliberate: do not repeat the original call."
            )
        elif self.status == Status.TAKEN and self.outcome:
            ending = "succeeded" if self.outcome.get("ok") else "failed"
            summary = f"This approved call has already run, and {ending}. It did not run again."
        else:
            summary = _SUMMARIES[self.status].format(person=person)
        return f"{summary} Reason: {self.reason}" if self.reason else summary


_SUMMARIES = {
    Status.APPROVED: "{person} approved the call.",
    Status.REJECTED: "{person} rejected the call, so it did not run. Do not ask for it again.",
    Status.EXPIRED: "The request for approval expired, so the call did not run.",
    Status.WITHDRAWN: "The request for approval was withdrawn, so the call did not run.",
    Status.TAKEN: "Another caller has already used this approval, so the call did not run here.",
    Status.UNAVAILABLE: "No decision could be obtained, so the call did not run.",
}


class Denied(SignalboxError):
    """A guarded function did not run."""

    def __init__(self, decision: Decision) -> None:
        super().__init__(decision)
        self.decision = decision

    def __str__(self) -> str:
        return self.decision.message
