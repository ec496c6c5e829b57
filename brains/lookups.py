"""Finding a part of a brain by what a model calls it, with errors that say what exists."""

from collections.abc import Iterable
from dataclasses import replace

from brains.definition import BrainDefinition, ListedFile
from brains.knowledge import BlueprintEntrySpec, BlueprintSpec, SkillBookSpec, SkillSpec, same_words
from brains.problems import suggestion
from core.errors import Invalid, NotFound


def file_at(brain: BrainDefinition, path: str) -> ListedFile:
    if file := brain.file(path):
        return file
    raise _missing("file", path, brain.files, "list_schema_files")


def skill_coded(brain: BrainDefinition, code: str) -> SkillSpec:
    if skill := brain.skill(code):
        return skill
    raise _missing("skill", code, brain.skills, "find_available_skills")


def book_coded(brain: BrainDefinition, code: str) -> SkillBookSpec:
    for book in brain.skill_books.values():
        if same_words(book.code, code):
            return book
    raise _not_among("skill book", code, brain.skill_books)


def place_of_category(book: SkillBookSpec, name: str) -> int:
    for place, category in enumerate(book.categories):
        if same_words(category.name, name):
            return place
    raise _not_among("category", name, (category.name for category in book.categories))


def narrowed_to(brain: BrainDefinition, blueprint: str) -> BrainDefinition:
    """The brain with one blueprint, by code or name, as its whole memory. Blank keeps them all."""
    if not blueprint:
        return brain
    for each in brain.memory_blueprints:
        if same_words(each.code, blueprint) or same_words(each.name, blueprint):
            return replace(brain, blueprints={each.code: each})
    raise _not_among("brain-scoped blueprint", blueprint, (b.code for b in brain.memory_blueprints))


def blueprint_with_category(brain: BrainDefinition, name: str) -> BlueprintSpec:
    for blueprint in brain.memory_blueprints:
        if blueprint.category(name):
            return blueprint
    raise _not_among("category", name, (category.name for category in brain.memory_categories))


def entries_in(brain: BrainDefinition, category: str) -> list[BlueprintEntrySpec]:
    """The entries of one category, or of all when none is given."""
    if not category:
        return brain.memory
    blueprint_with_category(brain, category)
    return [entry for entry in brain.memory if same_words(entry.category, category)]


def entry_titled(brain: BrainDefinition, title: str, category: str) -> BlueprintEntrySpec:
    entries = entries_in(brain, category)
    found = [entry for entry in entries if same_words(entry.name, title)]
    if not found:
        titles = (entry.name for entry in entries)
        raise _missing("blueprint entry", title, titles, "list_blueprint_entries")
    if len(found) > 1:
        paths = ", ".join(entry.path for entry in found)
        raise Invalid(f"This title is in {paths}. Name the category or the blueprint.")
    return found[0]


def _missing(kind: str, name: str, known: Iterable[str], tool: str) -> NotFound:
    name = name[:200]
    hint = suggestion(name, known, otherwise="")
    return NotFound(f"There is no {kind} '{name}'. Use {tool} to find one. {hint}".strip())


def _not_among(kind: str, name: str, known: Iterable[str]) -> NotFound:
    return NotFound(f"There is no {kind} '{name[:200]}'. There are: {', '.join(known) or 'none'}.")
