"""Tells an edit to what a brain says from an edit to what it may do.

The comparison is between whole loaded brains, not the edited text, so it does not matter how a
change was spelt or through which file it came. Whatever is not known to be prose needs review.
"""

from collections.abc import Iterator
from typing import Any

from brains.definition import BrainDefinition, FileKind, ListedFile
from brains.documents import read_document

PROSE_KEYS = ("name", "description", "version")
PROSE_KINDS = (
    FileKind.WORKFLOW,
    FileKind.SKILL,
    FileKind.BLUEPRINT_ENTRY,
    FileKind.SKILL_BOOK,
    FileKind.BLUEPRINT,
)


def capability_changes(before: BrainDefinition, after: BrainDefinition) -> list[str]:
    """Why a person must review the step from one to the other. Empty for prose."""
    return list(dict.fromkeys(_reasons(before, after)))


def _reasons(before: BrainDefinition, after: BrainDefinition) -> Iterator[str]:
    for path in sorted(before.files.keys() - after.files.keys()):
        yield f"it removes a {before.files[path].kind.noun}"
    for path, new in after.files.items():
        old = before.files.get(path)
        if old is None or old.kind is not new.kind:
            yield from _about_new(after, new)
        elif old.text == new.text:
            continue
        elif new.kind not in PROSE_KINDS:
            yield f"it changes a {new.kind.noun}"
        else:
            was, now = _settings(old), _settings(new)
            keys = sorted(key for key in was.keys() | now.keys() if was.get(key) != now.get(key))
            yield from (f"it changes the setting '{key}'" for key in keys)
    for code in before.skills.keys() & after.skills.keys():
        if before.skills[code].category != after.skills[code].category:
            yield "it moves a skill to another category"


def _about_new(brain: BrainDefinition, file: ListedFile) -> Iterator[str]:
    if file.kind is FileKind.SKILL:
        if brain.skills[file.code].tools:
            yield "it adds a skill that lists tools"
    elif file.kind is not FileKind.BLUEPRINT_ENTRY:
        yield f"it adds a {file.kind.noun}"


def _settings(file: ListedFile) -> dict[str, Any]:
    data = read_document(file.text, markdown=file.kind.is_markdown).data
    settings = {key: value for key, value in data.items() if key not in PROSE_KEYS}
    if file.kind is FileKind.SKILL_BOOK:
        # The skills that a book gains or loses are judged as files.
        settings["categories"] = [
            {key: value for key, value in category.items() if key != "skills"}
            for category in data.get("categories", ())
        ]
    return settings
