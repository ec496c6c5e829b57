"""Looking for words in the titles and bodies of records."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Case, Expression, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Concat, Left, Lower, StrIndex, Substr
from django.db.models.lookups import GreaterThan

from accounts.actor import Actor
from attention.queries.feed import items_within_reach
from core.paging import Page, after_cursor, cursor_after, page_of
from inbox.models import Entry, Task
from workflows.models import BrainFile, Run, Workflow

# No index serves a search for part of a word, so one search reads this many records of a kind.
WINDOW = 50_000
_TITLE_CHARACTERS = 160
_LEAD_CHARACTERS = 30
_EXCERPT_CHARACTERS = 200


@dataclass(frozen=True)
class Kind:
    """`page` is the URL name that opens a record, and `key` the field that it takes."""

    name: str
    rows: QuerySet[Any]
    page: str
    key: str
    title: str
    texts: tuple[str, ...]


def kinds_for(actor: Actor) -> list[Kind]:
    kinds = [Kind("feed", items_within_reach(actor), "item", "id", "title", ("body", "title"))]
    if actor.brain is None:
        return kinds
    entries, tasks, runs, workflows = (
        model.objects.visible_to(actor) for model in (Entry, Task, Run, Workflow)
    )
    files = BrainFile.objects.visible_to(actor)
    return [
        Kind("workflows", workflows, "workflow", "code", "name", ("description", "name", "code")),
        Kind("entries", entries, "entry", "reference", "title", ("body", "title")),
        Kind("tasks", tasks, "task", "reference", "entry__title", ("action", "response")),
        Kind("runs", runs, "run", "reference", "workflow__name", ("input", "response", "error")),
        *kinds,
        Kind("files", files, "file", "id", "path", ("title", "path", "code")),
    ]


def matches(kind: Kind, words: list[str], *, limit: int, cursor: str | None) -> Page[Any]:
    """The newest records with every word. A cursor leads on even when this window had none."""
    rows = after_cursor(kind.rows, cursor)
    newest_first = rows.order_by("-created_at", "-id").values("created_at", "id")
    edge = list(newest_first[WINDOW - 1 : WINDOW + 1])
    last = edge[0] if len(edge) == 2 else None
    if last:
        rows = rows.filter(created_at__gte=last["created_at"])
        rows = rows.exclude(created_at=last["created_at"], id__lt=last["id"])
    for word in words:
        rows = rows.filter(
            Q(*((f"{text}__icontains", word) for text in kind.texts), _connector=Q.OR)
        )
    found = rows.values(
        *{"id", "created_at", kind.key},
        heading=Left(kind.title, _TITLE_CHARACTERS),
        excerpt=_excerpt(kind.texts, words[0]),
    )
    page = page_of(found, limit=limit)
    return Page(page.rows, page.next_cursor or (cursor_after(last) if last else None))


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
        *(When(Q((f"{text}__icontains", word)), then=around(text)) for text in bodies),
        default=Left(texts[0], _EXCERPT_CHARACTERS),
        output_field=TextField(),
    )
