"""Finding a card, and showing it. Its name is its item's id or its task's reference."""

from django.http import HttpRequest, HttpResponse

from accounts.actor import Actor
from console.cards.card import ShownCard
from console.previews import plain_text
from console.views import Page
from core.references import is_uuid
from core.text import reveal
from engine.feed.cards import card_of
from feed.models import Item, ItemKind
from feed.queries.items import find_item, items_of_source
from inbox.models import Task


class CardPage(Page):
    @property
    def reader(self) -> Actor:
        """The member across the whole organisation, since the feed spans its brains."""
        return Actor.of_member(self.member)

    def card(self, name: str) -> ShownCard:
        if not is_uuid(name):
            return self.card_of_task(name)
        self.find(Item.objects.only("brain"), name)
        found = card_of(actor=self.reader, item_id=name)
        return ShownCard(self.reader, self.brain, found.item, found.task, found.waitpoint)

    def card_of_task(self, name: str) -> ShownCard:
        task = self.find(Task.objects.select_related("entry", "workflow", "assignee__user"), name)
        items = items_of_source(self.reader, task.reference).filter(kind=ItemKind.WAITPOINT)
        item_id = items.values_list("id", flat=True).first()
        item = find_item(actor=self.reader, item_id=item_id) if item_id else None
        return ShownCard(self.reader, self.brain, item, task)


class CardAlone(CardPage):
    def get(self, request: HttpRequest, name: str) -> HttpResponse:
        return self.render("console/cards/card.html", card=self.card(name), card_name=name)


class CardText(CardPage):
    def get(self, request: HttpRequest, name: str) -> HttpResponse:
        return plain_text(reveal(self.card(name).text))
