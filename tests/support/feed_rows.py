"""States of the feed that would take too long to reach through the API. For `server.call`."""

from django.db import transaction

from accounts.models import Brain
from attention.models import ItemKind, Waitpoint
from attention.operations.items import raise_item


@transaction.atomic
def flood(organisation, count):
    brain = Brain.objects.get(organisation__slug=organisation)
    for number in range(count):
        raise_item(brain=brain, kind=ItemKind.MESSAGE, source_id="", title=f"Notice {number}")


def prune(waitpoint):
    Waitpoint.objects.filter(id=waitpoint).delete()
