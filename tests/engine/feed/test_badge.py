import asyncio
from contextlib import AsyncExitStack, aclosing

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.actor import Actor
from engine.feed import watching
from engine.feed.badge import unread_count, unread_counts
from engine.members import deactivate_member
from feed.operations.items import raise_item


@async_to_sync
async def counts_around(change, members):
    """Each page's first count, and the next one that differs. None is the end of its stream."""

    async def next_after(page, first):
        while (count := await anext(page, None)) == first:
            pass
        return count

    async with AsyncExitStack() as opened, asyncio.timeout(60):
        streams = (aclosing(watching.unread_after_each_change(member)) for member in members)
        pages = [await opened.enter_async_context(stream) for stream in streams]
        before = [await anext(page) for page in pages]
        await sync_to_async(change)()
        return before, [await next_after(*each) for each in zip(pages, before, strict=True)]


def tell(brain, **audience):
    raise_item(brain=brain, kind="message", source_id="m", title="Stock is low", **audience)


@pytest.mark.django_db(transaction=True)
def test_each_open_page_is_told_its_own_members_count(brain, owner, member):
    viewer = member("VIEWER")
    tell(brain, role="ADMIN")

    told = counts_around(lambda: tell(brain), [owner, viewer, owner])

    assert told == ([1, 0, 1], [2, 1, 2])
    assert owner.organisation_id not in watching._watches


@pytest.mark.django_db(transaction=True)
def test_the_stream_of_a_deactivated_member_ends_and_the_others_go_on(brain, owner, member):
    leaver = member()

    def deactivate():
        deactivate_member(actor=Actor.of_member(owner), member=leaver)
        tell(brain)

    assert counts_around(deactivate, [owner, leaver])[1] == [1, None]


def test_fifty_members_counts_take_as_many_queries_as_one_members(brain, member):
    members = [member(role) for role in ("VIEWER", "ADMIN") * 25]
    tell(brain, role="ADMIN")
    tell(brain, member=members[0])

    def queries_for(colleagues):
        with CaptureQueriesContext(connection) as queries:
            counts = unread_counts(colleagues)
        assert counts == {each.id: unread_count(each) for each in colleagues}
        return len(queries)

    assert queries_for(members[:1]) == queries_for(members)
