import pytest

from feed.models import Item
from tests.console.cards.office import FILES, Office
from tests.console.people import console_of

AS_SCRIPT = {"HX-Request": "true"}


class Cards:
    """One member's console, used as its pages' script uses it."""

    def __init__(self, member):
        self.member, self.client = member, console_of(member)

    def page(self, path, **query):
        page = self.client.get(f"/console/{path}", query)
        assert page.status_code == 200
        return page

    def titles(self, path, **query):
        return [row.item.title for row in self.page(path, **query).context["rows"]]

    def read(self, name):
        return self.page(f"cards/{name}/").text

    def fields(self, name):
        """The name of each argument's field."""
        editor = self.page(f"cards/{name}/").context["card"].editor
        return {field.key: field.name for field in editor.fields}

    def press(self, name, button, **typed):
        return self.client.post(f"/console/cards/{name}/{button}/", typed, headers=AS_SCRIPT)

    def confirm(self, **typed):
        return self.client.post("/console/feed/bulk/", typed, headers=AS_SCRIPT).json()


@pytest.fixture
def office(server):
    office = Office(server.tenant(FILES, members={"colleague": "MANAGER"}))
    with office.agent, office.colleague:
        yield office


@pytest.fixture
def cards_of(brain):
    return Cards


@pytest.fixture
def manager(member, cards_of):
    return cards_of(member("MANAGER"))


@pytest.fixture
def item_of(db):
    return lambda source_id: Item.objects.get(source_id=source_id).id
