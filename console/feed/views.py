"""A list beside a card. The page's script asks the same address for the list alone."""

from dataclasses import dataclass
from typing import Any, ClassVar

from django.db.models import Prefetch, prefetch_related_objects
from django.http import HttpRequest, HttpResponse

from approvals.models import ApprovalRequest, RequestType
from approvals.operations.requests import catch_up_with_deadlines
from approvals.queries.waiting import approval_counts, approvals_for
from console.cards.status import OUTCOME_FIELDS, CardStatus, outcome_of
from console.cards.views import CardPage
from console.errors import is_from_script
from console.views import PAGE_SIZE
from core.paging import page_of
from feed.models import AttentionClass, Item, ItemKind
from feed.queries.items import Order, list_items, unread_count

_ICONS = {
    ItemKind.WAITPOINT: "task_alt",
    ItemKind.ESCALATION: "help",
    ItemKind.RUN_NEEDS_HUMAN: "front_hand",
    ItemKind.FAILED_RUN: "error",
    ItemKind.MESSAGE: "chat",
}


@dataclass(frozen=True)
class Row:
    item: Item
    card_name: str
    brain_name: str
    outcome: CardStatus | None

    @property
    def icon(self) -> str:
        needs_repair = self.item.is_open and self.item.attention_class == AttentionClass.REPAIR
        return "error" if needs_repair else _ICONS[ItemKind(self.item.kind)]


@dataclass(frozen=True)
class Listing:
    items: list[Item]
    next_cursor: str | None
    unread: int
    # The value, label and count of each tab.
    tabs: list[tuple[str, str, int | None]]


class SplitView(CardPage):
    title: ClassVar[str]
    # The query parameter that the tabs set, and its value when absent.
    tab_parameter: ClassVar[str]
    first_tab: ClassVar[str]

    def listing(self, tab: str, cursor: str | None) -> Listing:
        raise NotImplementedError

    def card_name(self, item: Item) -> str:
        return str(item.id)

    def get(self, request: HttpRequest, name: str = "") -> HttpResponse:
        # The card comes first: a link to it may lead into another of the member's organisations.
        card = self.card(name) if name else None
        catch_up_with_deadlines(self.reader)
        context = self._list_context()
        if is_from_script(request):
            return self.render("console/feed/list.html", **context)
        context["is_card_chosen"] = card is not None
        if card is None and context["rows"]:
            tenant, name = self.request.tenant, context["rows"][0].card_name
            card, self.request.tenant = self.card(name), tenant
        context |= {"title": self.title, "card": card, "card_name": name}
        return self.render("console/feed/split_view.html", **context)

    def _list_context(self) -> dict[str, Any]:
        query = self.request.GET
        tab = query.get(self.tab_parameter) or self.first_tab
        listing = self.listing(tab, query.get("cursor"))
        prefetch_related_objects(listing.items, "target_user")
        here = [each for each in self.request.tenants if each.member == self.member and each.brain]
        names = {each.brain.id: each.name for each in here if each.brain and len(here) > 1}
        filters = {self.tab_parameter: query.get(self.tab_parameter), "kind": query.get("kind")}
        this_page = self.url(self.section, **filters, cursor=query.get("cursor"))
        outcomes = _outcomes_of([item for item in listing.items if not item.is_open])
        return {
            "listing": listing,
            "rows": [
                Row(item, self.card_name(item), names.get(item.brain_id, ""), outcomes.get(item))
                for item in listing.items
            ],
            "tab": tab,
            "tabs": [
                (self.url(self.section, **filters | {self.tab_parameter: value}), value, *rest)
                for value, *rest in listing.tabs
            ],
            "kinds": ItemKind.choices,
            "first_page": self.url(self.section, **filters),
            "list_query": this_page.partition("?")[2],
        }


class Feed(SplitView):
    section = "feed"
    title = "Feed"
    tab_parameter, first_tab = "state", "active"

    def listing(self, tab: str, cursor: str | None) -> Listing:
        page = list_items(
            member=self.member,
            state=tab,
            kind=self.request.GET.get("kind", ""),
            order=Order.NEWEST if tab in ("resolved", "all") else Order.URGENT,
            limit=PAGE_SIZE,
            cursor=cursor,
        )
        unread = page.unread_count
        tabs = [("active", "Open", None), ("unread", "Unread", unread), ("resolved", "Done", None)]
        return Listing(page.rows, page.next_cursor, unread, tabs)


class Approvals(SplitView):
    section = "approvals"
    title = "Approvals"
    tab_parameter, first_tab = "who", "all"

    def listing(self, tab: str, cursor: str | None) -> Listing:
        requests = Prefetch("request", ApprovalRequest.objects.only("item", "type", "reference"))
        waiting = approvals_for(self.reader, tab).prefetch_related(requests)
        page = page_of(waiting, limit=PAGE_SIZE, cursor=cursor, oldest_first=True)
        counts = approval_counts(self.reader)
        tabs = [(who, who.capitalize(), counts.get(who)) for who in ("mine", "unassigned", "all")]
        return Listing(page.rows, page.next_cursor, unread_count(self.member), tabs)

    def card_name(self, item: Item) -> str:
        """A task goes by its reference, which opens it even for those whose feed it is not in."""
        return item.request.reference if item.request.type == RequestType.TASK else str(item.id)


def _outcomes_of(closed: list[Item]) -> dict[Item, CardStatus]:
    found = ApprovalRequest.objects.filter(item__in=closed).select_related("task")
    requests = {each.item_id: each for each in found.only(*OUTCOME_FIELDS)}
    return {item: outcome_of(item, requests.get(item.id)) for item in closed}
