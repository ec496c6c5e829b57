"""The kinds of record that a search shows, each match with its heading and an excerpt."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Case, Expression, TextField, Value, When
from django.db.models.functions import Concat, Left, Lower, StrIndex, Substr
from django.db.models.lookups import GreaterThan

from accounts.actor import Actor
from core.paging import Page
from feed.queries.items import items_within_reach
from inbox.models import Entry, Task
from search.finding import Rows, Scope, find
from search.sources import ENTRIES, FEED, RUNS, TASKS, Source
from search.words import holding
from workflows.models import BrainFile, Run, Workflow

_TITLE_CHARACTERS = 160
_LEAD_CHARACTERS = 30
_EXCERPT_CHARACTERS = 200


@dataclass(frozen=True)
class Kind:
    """`page` is the URL name that opens a record, and `key` the field that it takes."""

    name: str
    scope: Scope
    page: str
    key: str
    title: str


def kinds_for(actor: Actor) -> list[Kind]:
    def indexed(source: Source, rows: Rows, owner_id: UUID, *shown: str) -> Kind:
        return Kind(source.name, Scope(rows, source.texts, source, owner_id), *shown)

    feed = indexed(FEED, items_within_reach(actor), actor.organisation_id, "item", "id", "title")
    if (brain := actor.brain) is None:
        return [feed]
    entries, tasks, runs, workflows = (
        model.objects.visible_to(actor) for model in (Entry, Task, Run, Workflow)
    )
    files = Scope(BrainFile.objects.visible_to(actor), ("title", "path", "code"))
    named = Scope(workflows, ("description", "name", "code"))
    return [
        Kind("workflows", named, "workflow", "code", "name"),
        indexed(ENTRIES, entries, brain.id, "entry", "reference", "title"),
        indexed(TASKS, tasks, brain.id, "task", "reference", "entry__title"),
        indexed(RUNS, runs, brain.id, "run", "reference", "workflow__name"),
        feed,
        Kind("files", files, "file", "id", "path"),
    ]


def matches(kind: Kind, words: list[str], *, limit: int, cursor: str | None) -> Page[Any]:
    page = find(kind.scope, words, limit=limit, cursor=cursor)
    if not page.rows:
        return page
    # By id alone: given the brain too, SQLite would read all of its records to find these.
    records = kind.scope.rows.model._base_manager.filter(id__in=[row.id for row in page.rows])
    shown = records.order_by("-created_at", "-id").values(
        *{"created_at", kind.key},
        heading=Left(kind.title, _TITLE_CHARACTERS),
        excerpt=_excerpt(kind.scope.texts, words[0]),
    )
    return Page(list(shown), page.next_cursor)


def _excerpt(texts: tuple[str, ...], word: str) -> Expression:
    """The words round the first match in a body, cut by the database."""

    def around(text: str) -> Expression:
        start = StrIndex(Lower(text), Lower(Value(word))) - _LEAD_CHARACTERS
        middle = Substr(text, start, _EXCERPT_CHARACTERS)
        return Case(
            When(GreaterThan(start, 1), then=Concat(Value("…"), middle, output_field=TextField())),
            default=Left(text, _EXCERPT_CHARACTERS),
            output_field=TextField(),
        )

    bodies = [text for text in texts if text not in ("title", "name", "path", "code")]
    return Case(
        *(When(holding([word], (text,)), then=around(text)) for text in bodies),
        default=Left(texts[0], _EXCERPT_CHARACTERS),
        output_field=TextField(),
    )
