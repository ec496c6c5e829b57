"""What a deploy did, or in a dry run would do."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from brains import Problem
from core.text import reveal


@dataclass
class DeployReport:
    brain: str
    dry_run: bool
    # The live release's number once the deploy is done.
    release: int | None = None
    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    retired: list[str] = field(default_factory=list)
    unchanged: int = 0
    # Each path with its reason.
    skipped: dict[str, str] = field(default_factory=dict)
    overwritten: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)
    # Each workflow's code with the triggers that start it.
    runs_without_approval: dict[str, list[str]] = field(default_factory=dict)
    # Each feature with the files that mention it.
    unsupported: dict[str, list[str]] = field(default_factory=dict)
    # The models that it calls, by the path and line that choose each.
    models: dict[tuple[str, int], str] = field(default_factory=dict)
    warnings: list[Problem] = field(default_factory=list)

    def lines(self) -> list[str]:
        sections = {
            "Added": self.added,
            "Changed": self.changed,
            "Retired": self.retired,
            "Skipped": [f"{path}: {reason}" for path, reason in self.skipped.items()],
            "Learned changes overwritten": self.overwritten,
            "Variables changed": self.variables,
            "Runs without approval": [
                f"{code}: {', '.join(triggers)}"
                for code, triggers in self.runs_without_approval.items()
            ],
            "Unsupported": [
                f"{feature}: {', '.join(paths)}" for feature, paths in self.unsupported.items()
            ],
            "Warnings": [str(warning) for warning in self.warnings],
        }
        return [reveal(line) for line in (*_listed(sections), self._summary())]

    def _summary(self) -> str:
        counts = (
            f"{len(self.added)} added, {len(self.changed)} changed, {len(self.retired)} retired, "
            f"{len(self.skipped)} skipped, {self.unchanged} unchanged"
        )
        if self.dry_run:
            return f"Dry run of {self.brain}: {counts}. Nothing was stored."
        return f"Deployed {self.brain}, now at release {self.release}: {counts}."


def _listed(sections: dict[str, list[str]]) -> Iterator[str]:
    for heading, items in sections.items():
        if items:
            yield f"{heading}:"
            yield from (f"  {item}" for item in items)
