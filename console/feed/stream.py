"""The one event stream of a page. It says only that the feed changed; the page reads the rest."""

import json
from collections.abc import AsyncIterator
from contextlib import aclosing

from django.http import HttpRequest, StreamingHttpResponse

from accounts.models import Member
from console.views import Page
from core.streams import event_stream
from engine.feed.watching import unread_after_each_change


class FeedStream(Page):
    def get(self, request: HttpRequest) -> StreamingHttpResponse:
        return event_stream(_changes(self.member) if request.method == "GET" else [])


async def _changes(member: Member) -> AsyncIterator[bytes]:
    async with aclosing(unread_after_each_change(member)) as counts:
        async for unread in counts:
            yield f"event: changed\ndata: {json.dumps({'unread': unread})}\n\n".encode()
