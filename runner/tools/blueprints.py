"""Reading and writing the brain's memory: its brain-scoped blueprints, as one."""

from pydantic import Field

from brains import BrainDefinition, edits, lookups
from brains.ranking import best_matches
from core.text import shortened
from runner.tool_calls import ToolCall
from runner.tools.declaration import Arguments, SystemTool
from runner.tools.editing import make_edit
from runner.tools.listing import MOST_ROWS, capped_csv, timestamp
from workflows.queries.files import files_of
from workflows.queries.releases import live_definition

EXCERPT_CHARACTERS = 200


class InBlueprint(Arguments):
    blueprint: str = Field("", description="One blueprint's code. Leave it out to use them all.")

    def memory_of(self, brain: BrainDefinition) -> BrainDefinition:
        return lookups.narrowed_to(brain, self.blueprint)


class InCategory(InBlueprint):
    category: str = Field("", description="Only entries in this category.")


def _memory(call: ToolCall, given: InBlueprint) -> BrainDefinition:
    return given.memory_of(live_definition(call.actor.own_brain))


def list_blueprint_entries(call: ToolCall, given: InCategory) -> str:
    entries = lookups.entries_in(_memory(call, given), given.category)
    entries = entries[: MOST_ROWS + 1]
    files = files_of(call.actor).filter(path__in=[entry.path for entry in entries])
    updated = {file.path: timestamp(file.updated_at) for file in files}
    rows = [(entry.name, entry.category, updated.get(entry.path)) for entry in entries]
    return capped_csv("Title,Category,UpdatedAt", rows, advice="Name a category, or search.")


class EntrySearch(InCategory):
    query: str = Field(min_length=1, description="What you are looking for, in a few words.")
    max_results: int = Field(5, ge=1, le=MOST_ROWS, description="How many entries to return.")


def search_blueprint_entries(call: ToolCall, given: EntrySearch) -> str:
    entries = lookups.entries_in(_memory(call, given), given.category)
    matches = best_matches(
        given.query, entries, lambda e: (e.name, e.description, e.body), given.max_results
    )
    rows = [(entry.name, entry.category, _excerpt(entry.body)) for entry in matches]
    return capped_csv("Title,Category,Excerpt", rows)


def _excerpt(body: str) -> str:
    return shortened(" ".join(body.split()), EXCERPT_CHARACTERS)


class EntryTitle(InCategory):
    title: str = Field(min_length=1, description="The entry's title.")


def get_blueprint_entry(call: ToolCall, given: EntryTitle) -> str:
    entry = lookups.entry_titled(_memory(call, given), given.title, given.category)
    return f"Title: {entry.name}\nCategory: {entry.category}\n\n{entry.body}"


class NewEntry(InBlueprint):
    category: str = Field(min_length=1, description="An existing category.")
    title: str = Field(min_length=1, description="A short title that no other entry has.")
    content: str = Field(min_length=1, description="The entry's text, as markdown.")


def add_blueprint_entry(call: ToolCall, given: NewEntry) -> str:
    return make_edit(
        call,
        lambda brain: edits.new_entry(
            given.memory_of(brain),
            category=given.category,
            title=given.title,
            content=given.content,
        ),
    )


class EntryEdit(EntryTitle):
    old_str: str = Field(min_length=1, description="Text that appears once in the entry.")
    new_str: str = Field(description="What replaces it. Empty to delete it.")


def update_blueprint_entry(call: ToolCall, given: EntryEdit) -> str:
    return make_edit(
        call,
        lambda brain: edits.replace_in_entry(
            given.memory_of(brain),
            title=given.title,
            category=given.category,
            old=given.old_str,
            new=given.new_str,
        ),
    )


TOOLS = (
    SystemTool(
        "list_blueprint_entries",
        "List the entries in the brain's memory, as CSV.",
        InCategory,
        list_blueprint_entries,
        direct=True,
    ),
    SystemTool(
        "search_blueprint_entries",
        "Search the brain's memory for the entries that best match some words, as CSV.",
        EntrySearch,
        search_blueprint_entries,
        direct=True,
    ),
    SystemTool(
        "get_blueprint_entry",
        "Read one entry of the brain's memory in full.",
        EntryTitle,
        get_blueprint_entry,
        direct=True,
    ),
    SystemTool(
        "add_blueprint_entry", "Add an entry to the brain's memory.", NewEntry, add_blueprint_entry
    ),
    SystemTool(
        "update_blueprint_entry",
        "Replace one passage in an entry of the brain's memory.",
        EntryEdit,
        update_blueprint_entry,
    ),
)
