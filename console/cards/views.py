"""Finding a card, and showing it. Its name is its item's id or its task's reference."""

from django.http import HttpRequest, HttpResponse

from accounts.actor import Actor
from console.cards.card import ShownCard
from console.previews import plain_text
from console.site import site
from console.views import Page
from core.references import is_uuid
from core.text import reveal
from engine.feed.cards import card_of
from feed.models import Item
from feed.queries.items import items_within_reach, read_by
from inbox.models import Task


class CardPage(Page):
    @property
    def reader(self) -> Actor:
        """The member across the whole organisation, since the feed spans its brains."""
        return Actor.of_member(self.member)

    def card(self, name: str) -> ShownCard:
        if not is_uuid(name):
            return self.card_of_task(site.model_admins["tasks"].get_object(self.request, name))
        self.find(Item.objects.only("brain"), name)
        found = card_of(actor=self.reader, item_id=name)
        return ShownCard(self.reader, self.brain, found.item, found.request)

    def card_of_task(self, task: Task) -> ShownCard:
        task.request.brain = self.brain
        items = read_by(self.member, items_within_reach(self.reader))
        return ShownCard(
            self.reader, self.brain, items.filter(request=task.request).first(), task.request
        )


class CardAlone(CardPage):
    def get(self, request: HttpRequest, name: str) -> HttpResponse:
        return self.render("console/cards/card.html", card=self.card(name), card_name=name)


class CardText(CardPage):
    def get(self, request: HttpRequest, name: str) -> HttpResponse:
        return plain_text(reveal(self.card(name).text))
