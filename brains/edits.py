"""The edits that a running brain can ask for, each worked out as the new text of one file."""

import posixpath
from collections.abc import Collection
from dataclasses import dataclass
from itertools import count

from django.utils.text import slugify

from brains import lookups
from brains.definition import BrainDefinition, FileKind, ListedFile
from brains.documents import normalise, read_document, yaml_span
from brains.knowledge import CATEGORY_SPAN, same_words
from brains.placing import Listing, checked_new_path, listing_for
from brains.problems import BrokenFile, InvalidBrain
from brains.rewriting import markdown_file, replace_once, with_version
from core.errors import Conflict, Invalid


@dataclass(frozen=True)
class Edit:
    path: str
    text: str
    # Such as "skill SUP101".
    subject: str
    # Where a new file must be listed to become part of the brain.
    listing: Listing | None = None


def replace_in_file(brain: BrainDefinition, *, path: str, old: str, new: str) -> Edit:
    if not old and path not in brain.files:
        return new_file(brain, path=path, text=new)
    file = lookups.file_at(brain, path)
    if file.kind is FileKind.MANIFEST:
        raise Invalid(f"{file.path} can be changed only by a deploy.")
    return _revised(file, replace_once(file.text, old, new))


def replace_in_entry(
    brain: BrainDefinition, *, title: str, category: str, old: str, new: str
) -> Edit:
    file = brain.files[lookups.entry_titled(brain, title, category).path]
    *_, body = yaml_span(file.text, markdown=True)
    return _revised(file, file.text[:body] + replace_once(file.text[body:], old, new))


def new_file(brain: BrainDefinition, *, path: str, text: str) -> Edit:
    path, text = checked_new_path(brain, path), normalise(text)
    try:
        return Edit(path, text, path, listing_for(brain, path, text))
    except BrokenFile as fault:
        raise InvalidBrain([fault.at(path)]) from fault


def new_entry(brain: BrainDefinition, *, category: str, title: str, content: str) -> Edit:
    blueprint = lookups.blueprint_with_category(brain, category)
    title = " ".join(title.split())
    if any(same_words(entry.name, title) for entry in brain.memory):
        raise Conflict(f"There is already an entry '{title}'. Use update_blueprint_entry.")
    category = next(c.name for c in blueprint.categories if same_words(c.name, category))
    text = markdown_file({"name": title, "category": category, "version": 1}, content)
    path = _free_path(brain, posixpath.dirname(blueprint.path), _slug(title) or "entry")
    return Edit(path, text, f"blueprint entry '{title}'")


def new_skill(
    brain: BrainDefinition,
    *,
    skillbook_code: str,
    category_title: str,
    title: str,
    description: str,
    content: str,
    reserved_codes: Collection[str],
) -> Edit:
    book = lookups.book_coded(brain, skillbook_code)
    place = lookups.place_of_category(book, category_title)
    category = book.categories[place]
    codes = [f"{book.prefix}{category.index + number}" for number in range(1, CATEGORY_SPAN)]
    taken = [code for code in codes if code in reserved_codes or code in brain.skills]
    later = codes[codes.index(taken[-1]) + 1 :] if taken else codes
    code = next((code for code in (*later, *codes) if code not in taken), None)
    if code is None:
        raise Conflict(f"The category '{category.name}' has no codes left. Choose another.")

    title = " ".join(title.split())
    settings = {"name": title, "code": code, "version": 1, "description": description.strip()}
    home = (book.code, category.name)
    beside = next((s.path for s in brain.skills.values() if (s.book, s.category) == home), None)
    path = _free_path(brain, posixpath.dirname(beside or book.path), f"{code}-{_slug(title)}")
    listing = Listing(book.path, "skills", category.name)
    return Edit(path, markdown_file(settings, content), f"skill {code}", listing)


def _revised(file: ListedFile, text: str) -> Edit:
    """The version rises by one, whatever the edit itself did to it."""
    if text == file.text:
        raise Invalid("The new text is the same as the old, so there is nothing to change.")
    try:
        read_document(text, markdown=file.kind.is_markdown)
    except BrokenFile as fault:
        raise InvalidBrain([fault.at(file.path)]) from fault
    if file.version is not None:
        text = with_version(text, file.version + 1, markdown=file.kind.is_markdown)
    return Edit(file.path, text, f"{file.kind.noun} {file.code}")


def _slug(title: str) -> str:
    return slugify(title)[:60]


def _free_path(brain: BrainDefinition, folder: str, stem: str) -> str:
    taken = {path.casefold() for path in brain.files}
    names = (f"{stem.strip('-')}{f'-{number}' if number > 1 else ''}.md" for number in count(1))
    paths = (posixpath.join(folder, name) for name in names)
    return next(path for path in paths if path.casefold() not in taken)
