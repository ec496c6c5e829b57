"""The kinds of record that a search shows, each match with its heading and an excerpt."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Case, Expression, TextField, Value, When
from django.db.models.functions import Concat, Left, Lower, StrIndex, Substr
from django.db.models.lookups import GreaterThan

from console.site import site
from console.tenants import ConsoleRequest
from core.paging import Page
from feed.queries.items import items_within_reach
from search.finding import Searchable, find
from search.sources import FEED, SOURCES
from search.words import holding
from workflows.models import BrainFile

_TITLE_CHARACTERS = 160
_LEAD_CHARACTERS = 30
_EXCERPT_CHARACTERS = 200


@dataclass(frozen=True)
class Kind:
    """`page` is the URL name that opens a record, and `key` the field that it takes."""

    name: str
    searched: Searchable
    page: str
    key: str
    title: str


def kinds_for(request: ConsoleRequest) -> list[Kind]:
    actor = request.tenant.actor
    items = Searchable(items_within_reach(actor), FEED.texts, FEED, actor.organisation_id)
    feed = Kind("feed", items, "item", "id", "title")
    if (brain := actor.brain) is None:
        return [feed]

    def registered(section: str, *shown: str) -> Kind:
        admin = site.model_admins[section]
        rows, texts = admin.get_queryset(request), admin.get_search_fields(request)
        return Kind(section, Searchable(rows, texts, SOURCES.get(section), brain.id), *shown)

    files = Searchable(BrainFile.objects.visible_to(actor), ("title", "path", "code"))
    return [
        registered("workflows", "workflow", "code", "name"),
        registered("entries", "entry", "reference", "title"),
        registered("tasks", "task", "reference", "entry__title"),
        registered("runs", "run", "reference", "workflow__name"),
        feed,
        Kind("files", files, "file", "id", "path"),
    ]


def matches(kind: Kind, words: list[str], *, limit: int, cursor: str | None) -> Page[Any]:
    page = find(kind.searched, words, limit=limit, cursor=cursor)
    if not page.rows:
        return page
    # By id alone: given the brain too, SQLite would read all of its records to find these.
    records = kind.searched.rows.model._default_manager.filter(id__in=[row.id for row in page.rows])
    shown = records.order_by("-created_at", "-id").values(
        *{"created_at", kind.key},
        heading=Left(kind.title, _TITLE_CHARACTERS),
        excerpt=_excerpt(kind.searched.texts, words[0]),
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
