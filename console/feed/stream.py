"""The one event stream of a page. It says only that the feed changed; the page reads the rest."""

import asyncio
import json
from collections.abc import AsyncIterator
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpRequest, StreamingHttpResponse

from accounts.models import Member
from console.views import Page
from core.compiled import compiled
from core.streams import event_stream
from core.threads import in_database
from core.wakeups import listening
from engine.feed.badge import unread_count

# Proxies drop a silent connection, and "time left" needs redrawing now and then.
QUIET_SECONDS = 25
# During a flood, this is as often as a page is asked to read the list.
GAP_SECONDS = 0.25


class FeedStream(Page):
    def get(self, request: HttpRequest) -> StreamingHttpResponse:
        return event_stream(_changes(self.member) if request.method == "GET" else [])


async def _changes(member: Member) -> AsyncIterator[bytes]:
    with listening(f"feed:{member.organisation_id}") as heard:
        while (unread := await in_database(_unread_if_active, member.id)) is not None:
            yield f"event: changed\ndata: {json.dumps({'unread': unread})}\n\n".encode()
            await asyncio.sleep(GAP_SECONDS)
            await heard.next(QUIET_SECONDS)
            heard.drain()


def _unread_if_active(member_id: UUID) -> int | None:
    return next(map(unread_count, _active(member_id)), None)


@compiled
def _active(member_id: UUID) -> QuerySet[Member]:
    return Member.objects.select_related("user").filter(id=member_id, is_active=True)
