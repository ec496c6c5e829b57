"""The records that are too many to read through, and which of their text is searched."""

from dataclasses import dataclass

from accounts.models import Record
from feed.models import Item
from inbox.models import Entry, Task
from workflows.models import Run


@dataclass(frozen=True)
class Source:
    name: str
    model: type[Record]
    # The column that comes before `created_at` in one of the model's indexes.
    owner: str
    texts: tuple[str, ...]


ENTRIES = Source("entries", Entry, "brain_id", ("body", "title"))
TASKS = Source("tasks", Task, "brain_id", ("action", "response"))
RUNS = Source("runs", Run, "brain_id", ("input", "response", "error"))
FEED = Source("feed", Item, "organisation_id", ("body", "title"))

SOURCES = {source.name: source for source in (ENTRIES, TASKS, RUNS, FEED)}
