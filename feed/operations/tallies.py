"""Keep the stored counts of open items true. Every change to an item passes through here."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from uuid import UUID

from django.db.models import QuerySet

from core.wakeups import announce
from feed.models import Item, Read, Tally

TallyKey = tuple[UUID, UUID, str]


@contextmanager
def changing(items: Sequence[Item]) -> Iterator[None]:
    """Wrap a change to these items or their reads. The caller has locked them."""
    before = _share_of(items)
    yield
    change = _share_of(items)
    change.subtract(before)
    _apply(change)
    for organisation_id in {item.organisation_id for item in items}:
        announce(f"feed:{organisation_id}")


def count_new(item: Item) -> None:
    _apply(Counter([(item.organisation_id, item.brain_id, item.audience)]))
    announce(f"feed:{item.organisation_id}")


def _share_of(items: Sequence[Item]) -> Counter[TallyKey]:
    counted = {item.pk: item for item in items if item.is_open}
    share = Counter(
        (item.organisation_id, item.brain_id, item.audience) for item in counted.values()
    )
    reads = Read.objects.filter(item__in=counted).values_list("item", "member") if counted else ()
    for item_id, member_id in reads:
        item = counted[item_id]
        share[item.organisation_id, item.brain_id, Tally.read_scope(item.audience, member_id)] += 1
    return share


def _apply(change: Counter[TallyKey]) -> None:
    for (organisation_id, brain_id, scope), amount in change.items():
        if not amount:
            continue
        if free := _free_tally(organisation_id, brain_id, scope):
            free[0].count += amount
            free[0].save(update_fields=["count"])
        else:
            Tally.objects.create(
                organisation_id=organisation_id, brain_id=brain_id, scope=scope, count=amount
            )


def _free_tally(organisation_id: UUID, brain_id: UUID, scope: str) -> QuerySet[Tally]:
    """One of the scope's rows that no other writer holds, now held by this one."""
    tallies = Tally.objects.filter(organisation_id=organisation_id, brain_id=brain_id, scope=scope)
    return tallies.select_for_update(skip_locked=True)[:1]
