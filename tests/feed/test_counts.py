"""The stored counts against the plain query."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from accounts.actor import Actor
from accounts.models import Role
from core.transactions import atomically
from feed.models import Item, Read
from feed.operations import items
from feed.operations.rows import locked
from feed.operations.triage import mark_read, mark_unread, reopen_item, resolve_items
from feed.queries.items import Order, list_items, unread_count


def plain_feed(member):
    """Each item's state for this member, worked out with no audience and no stored count."""
    read = set(Read.objects.filter(member=member).values_list("item", flat=True))
    roles = ["", *Role(member.role).and_below()]
    return {
        item.id: "resolved" if item.resolved_at else "read" if item.id in read else "unread"
        for item in Item.objects.filter(organisation=member.organisation)
        if item.target_user_id == member.user_id
        or (item.target_user_id is None and item.target_role in roles)
    }


def every_page(member, **filters):
    rows, cursor = [], None
    while True:
        page = list_items(member=member, limit=7, cursor=cursor, **filters)
        rows += page.rows
        if not (cursor := page.next_cursor):
            return rows


def assert_feed_is_true(member):
    expected = plain_feed(member)
    assert unread_count(member) == list(expected.values()).count("unread")
    for state, order in zip(("unread", "read", "resolved", "all"), list(Order) * 2, strict=True):
        rows = every_page(member, state=state, order=order)
        assert sorted((row.id, row.state) for row in rows) == sorted(
            pair for pair in expected.items() if state in ("all", pair[1])
        )


def do_something(dice, brain, members):
    member = dice.choice(members)
    actor, source = Actor.of_member(member), {"brain": brain, "source_id": str(dice.randrange(12))}
    some = list(Item.objects.filter(source_id=source["source_id"]).values_list("id", flat=True))

    def raise_one(kind, thread_key=""):
        address = dice.choice([{}, {"member": member}, {"role": dice.choice(Role.values)}])
        items.raise_item(**source, **address, kind=kind, title="Look", thread_key=thread_key)

    @atomically
    def with_locked(operation, **values):
        operation(locked(Item.objects.filter(**source, kind="waitpoint")), **values)

    def undo():
        for item in list_items(member=member, state="resolved", kind="message", limit=1).rows:
            reopen_item(actor=actor, item=item)

    dice.choice(
        [
            lambda: raise_one("waitpoint"),
            lambda: raise_one("message"),
            lambda: raise_one("message", dice.choice("ab")),
            lambda: raise_one("message", dice.choice("ab")),
            lambda: mark_read(actor=actor, item_ids=some),
            lambda: mark_read(actor=actor, item_ids=some),
            lambda: mark_unread(actor=actor, item_ids=some),
            lambda: resolve_items(actor=actor, item_ids=some),
            lambda: items.close_items(
                actor=actor,
                brain_id=source["brain"].id,
                source_id=source["source_id"],
                action="approved",
            ),
            lambda: with_locked(items.readdress_items, member=dice.choice([member, None])),
            lambda: with_locked(items.mark_unread_for_all),
            undo,
        ]
    )()


@pytest.mark.parametrize("seed", range(2))
def test_badge_and_lists_match_the_plain_query_after_any_history(seed, brain, owner, member):
    members, dice = [owner, member("MANAGER"), member("MEMBER")], random.Random(seed)
    for _ in range(4):
        for _ in range(30):
            do_something(dice, brain, members)
        for each in members:
            assert_feed_is_true(each)


@pytest.mark.django_db(transaction=True)
def test_badge_and_lists_match_the_plain_query_after_concurrent_writes(brain, owner, member):
    members = [owner, member("MANAGER"), member("MEMBER")]

    def churn(seed):
        dice = random.Random(seed)
        try:
            for _ in range(30):
                do_something(dice, brain, members)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(churn, range(4)))

    for each in members:
        assert_feed_is_true(each)
