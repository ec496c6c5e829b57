"""A brain's files, their history, and how one version differs from another."""

from dataclasses import dataclass

from django.db.models import QuerySet

from accounts.actor import Actor
from brains import FileKind
from core.diffs import hunks
from workflows.models import BrainFile, FileVersion, Release


@dataclass(frozen=True)
class FileChange:
    """One version beside the text that it replaced."""

    version: FileVersion
    before: str

    @property
    def path(self) -> str:
        return self.version.file.path

    @property
    def diff(self) -> str:
        return unified_diff(self.path, self.before, self.version.text)


def files_of(actor: Actor) -> QuerySet[BrainFile]:
    """The files that are live, by path."""
    return BrainFile.objects.visible_to(actor).filter(is_removed=False).order_by("path")


def skill_codes_ever_used(actor: Actor) -> set[str]:
    skills = BrainFile.objects.visible_to(actor).filter(kind=FileKind.SKILL)
    return set(skills.values_list("code", flat=True))


def history_of(file: BrainFile) -> QuerySet[FileVersion]:
    """Newest first, without their texts. Each version's release says who was behind it."""
    return file.versions.select_related("release").defer("text").order_by("-number")


def change_in(version: FileVersion) -> FileChange:
    earlier = FileVersion.objects.filter(file=version.file_id, number=version.number - 1)
    return FileChange(version, earlier.values_list("text", flat=True).first() or "")


def changes_in(release: Release) -> list[FileChange]:
    replaced = FileVersion.objects.filter(brain=release.brain_id, replaced_in=release.number)
    before = dict(replaced.values_list("file_id", "text"))
    versions = release.versions.select_related("file").order_by("file__path")
    return [FileChange(version, before.get(version.file_id, "")) for version in versions]


def unified_diff(path: str, before: str, after: str) -> str:
    old, new = f"a/{path}" if before else "/dev/null", f"b/{path}" if after else "/dev/null"
    lines = list(hunks(_lines(before), _lines(after)))
    return "\n".join([f"--- {old}", f"+++ {new}", *lines]) if lines else ""


def _lines(text: str) -> list[str]:
    # Not splitlines(), which would hide a change of separator from the reviewer.
    return text.removesuffix("\n").split("\n") if text else []
