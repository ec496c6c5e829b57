"""The patterns that start a workflow."""

import re
from dataclasses import dataclass

from brains.manifest import LEARNING_MODES

_MODE = rf"(?::(?P<mode>{'|'.join(LEARNING_MODES)}))?"
_INBOX = re.compile(
    rf"inbox:(?P<subject>[^:]+){_MODE}(?::(?P<weight>[0-9]{{1,9}})(?::(?P<only>[^:]+))?)?", re.I
)
_COMPLETION = re.compile(
    rf"(?:workflowrun|unitofwork):complete(?::(?P<subject>[^:]+))??{_MODE}", re.I
)


@dataclass(frozen=True)
class Trigger:
    """Such as `inbox:SKILL_UPDATE:high` or `workflowrun:complete`."""

    # Empty if nothing in Signalbox or the brain format fires it.
    source: str
    # A routing type, or the code of the workflow that completed.
    subject: str = "*"
    least_mode: str = "off"
    # Asks for more evidence than one entry is. Entries have no weight here, so a person judges.
    needs_weight: bool = False

    @classmethod
    def parse(cls, text: str) -> "Trigger":
        pattern = ":".join(part.strip() for part in text.split(":"))
        source = pattern.partition(":")[0].lower()
        match = _INBOX.fullmatch(pattern) or _COMPLETION.fullmatch(pattern)
        if match is None and source == "inbox":
            raise ValueError(
                f"'{text}' is not a trigger. Write inbox:ROUTING_TYPE or inbox:*, "
                "with :low, :medium or :high after it if you wish."
            )
        if match is None:
            return cls(source="")
        parts = match.groupdict(default="")
        subjects = (parts.get("only"), parts["subject"])
        return cls(
            source=source,
            subject=next((subject for subject in subjects if subject and subject != "*"), "*"),
            least_mode=parts["mode"].lower() or "off",
            needs_weight=int(parts.get("weight") or 1) > 1,
        )

    def covers(self, subject: str | None) -> bool:
        return self.subject in ("*", subject)

    def is_armed(self, learning_mode: str) -> bool:
        return LEARNING_MODES.index(learning_mode.lower()) >= LEARNING_MODES.index(self.least_mode)
