"""Telling open pages that the feed has changed, with one reading for all of an organisation's."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Collection
from contextlib import ExitStack
from dataclasses import dataclass, field
from uuid import UUID

from accounts.models import Member
from core.threads import in_database
from core.wakeups import listening
from engine.feed.badge import unread_counts

logger = logging.getLogger(__name__)

# Proxies drop a silent connection, and "time left" needs redrawing now and then.
QUIET_SECONDS = 25
# During a flood each page is asked to read its list this often: less often, the more there are.
_LEAST_GAP_SECONDS = 0.25
_GAP_SECONDS_PER_PAGE = 0.002
_MOST_GAP_SECONDS = 0.9


@dataclass(eq=False)
class _Page:
    member_id: UUID
    _unread: int | None = None
    _has_news: asyncio.Event = field(default_factory=asyncio.Event)

    def tell(self, unread: int | None) -> None:
        """None ends its stream."""
        self._unread = unread
        self._has_news.set()

    async def news(self) -> int | None:
        await self._has_news.wait()
        self._has_news.clear()
        return self._unread


class _Watch:
    def __init__(self, organisation_id: UUID) -> None:
        self.pages: set[_Page] = set()
        self._subscription = ExitStack()
        self._heard = self._subscription.enter_context(listening(f"feed:{organisation_id}"))
        self._telling = asyncio.create_task(self._tell_pages())

    def end(self) -> None:
        self._telling.cancel()
        self._subscription.close()

    async def _tell_pages(self) -> None:
        while True:
            await self._heard.next(QUIET_SECONDS)
            self._heard.drain()
            pages = list(self.pages)
            counts = await _read_counts(pages)
            for page in pages:
                page.tell(counts.get(page.member_id))
            gap = _LEAST_GAP_SECONDS + _GAP_SECONDS_PER_PAGE * len(self.pages)
            await asyncio.sleep(min(gap, _MOST_GAP_SECONDS))


_watches: dict[UUID, _Watch] = {}


async def unread_after_each_change(member: Member) -> AsyncGenerator[int]:
    """The bell's number now, and whenever the feed changes, for as long as the member is active."""
    organisation_id, page = member.organisation_id, _Page(member.id)
    watch = _watches[organisation_id] = _watches.get(organisation_id) or _Watch(organisation_id)
    try:
        watch.pages.add(page)
        unread = (await _read_counts([page])).get(member.id)
        while unread is not None:
            yield unread
            unread = await page.news()
    finally:
        watch.pages.remove(page)
        if not watch.pages:
            _watches.pop(organisation_id).end()


async def _read_counts(pages: list[_Page]) -> dict[UUID, int]:
    try:
        return await in_database(_counts_of_active, {page.member_id for page in pages})
    except Exception:  # each page reconnects, and so reads the feed once the database is back
        logger.exception("The feed's counts could not be read.")
        return {}


def _counts_of_active(member_ids: Collection[UUID]) -> dict[UUID, int]:
    members = Member.objects.select_related("user").filter(id__in=member_ids, is_active=True)
    return unread_counts(list(members))
