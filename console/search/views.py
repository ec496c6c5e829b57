import re
from contextlib import suppress
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.html import escape, format_html_join
from django.utils.safestring import SafeString

from console.search.finding import Kind, kinds_for, matches
from console.views import PAGE_SIZE, Page, cleaned
from core.errors import NotFound
from core.references import is_reference, is_uuid
from inbox.models import Entry, Task
from workflows.models import Run

_ROWS_OF_EACH_KIND = 6
_MOST_WORDS = 8
_MOST_MARKS = 6


class Query(forms.Form):
    q = forms.CharField(required=False, max_length=200)
    kind = forms.CharField(required=False)
    cursor = forms.CharField(required=False)


class Search(Page):
    def get(self, request: HttpRequest) -> HttpResponse:
        query = cleaned(Query(request.GET))
        if address := self._address_of(query["q"].lower()):
            return HttpResponseRedirect(address)
        words = query["q"].split()[:_MOST_WORDS]
        kinds = [kind for kind in kinds_for(self.request) if query["kind"] in ("", kind.name)]
        limit = PAGE_SIZE if query["kind"] else _ROWS_OF_EACH_KIND
        groups = [self._group(kind, words, limit, query["cursor"]) for kind in kinds if words]
        return self.render(
            "console/search/results.html",
            title="Search",
            search_words=query["q"],
            kind=query["kind"],
            groups=[group for group in groups if group["rows"] or group["more_url"]],
        )

    def _address_of(self, name: str) -> str | None:
        """Where a reference, id or trace id leads, in whichever of my brains has it."""
        if not (is_reference(name) or is_uuid(name)):
            return None
        for model, page in ((Run, "run"), (Task, "task"), (Entry, "entry")):
            with suppress(NotFound):
                record = self.find(model.objects.only("brain", "reference"), name)
                return self.url(page, record.reference)
        brains = [tenant.brain for tenant in self.request.tenants if tenant.brain]
        traced = Run.objects.filter(brain__in=brains, trace_id=name).values_list("reference")
        return next((self.url("run", reference) for (reference,) in traced), None)

    def _group(self, kind: Kind, words: list[str], limit: int, cursor: str) -> dict[str, Any]:
        page = matches(kind, words, limit=limit, cursor=cursor)
        more = {"q": " ".join(words), "kind": kind.name, "cursor": page.next_cursor}
        return {
            "name": kind.name,
            "more_url": self.url("search", **more) if page.next_cursor else "",
            "rows": [
                {
                    "url": self.url(kind.page, row[kind.key]),
                    "heading": _marked(row["heading"], words),
                    "excerpt": _marked(row["excerpt"], words),
                    "created_at": row["created_at"],
                }
                for row in page.rows
            ],
        }


def _marked(text: str, words: list[str]) -> SafeString:
    any_word = re.compile(f"({'|'.join(map(re.escape, words))})", re.IGNORECASE)
    plain, *rest = any_word.split(text, maxsplit=_MOST_MARKS)
    pairs = zip(rest[::2], rest[1::2], strict=True)
    return escape(plain) + format_html_join("", "<mark>{}</mark>{}", pairs)
