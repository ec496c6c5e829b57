"""Clients of the older protocols cancel a call with a POST of its own, which any process may get.

Request ids repeat between callers, so each is handed a session id, of which no record is kept.
"""

import hashlib
import json
from dataclasses import dataclass
from uuid import uuid4

from django.core.cache import cache

from accounts.actor import Actor
from core.handover import Message, Send
from core.threads import in_database
from core.wakeups import Listener, announce

SESSION_HEADER = "mcp-session-id"
_LOOK_AGAIN_SECONDS = 10
_REMEMBERED_SECONDS = 60


@dataclass(frozen=True)
class Call:
    actor: Actor
    # Callers who share a key and send none can't be told apart.
    session: str
    request_id: object

    @property
    def topic(self) -> str:
        name = json.dumps([str(self.actor.id), self.session, str(self.request_id)])
        return f"mcp:{hashlib.sha256(name.encode()).hexdigest()}"

    def cancel(self) -> None:
        # Remembered, since it may overtake its call. Outside a session the id may be used again.
        if self.session:
            cache.set(self.topic, True, _REMEMBERED_SECONDS)
        announce(self.topic)

    async def was_cancelled(self) -> bool:
        return bool(self.session) and await in_database(cache.has_key, self.topic)

    async def until_cancelled(self, heard: Listener) -> None:
        """`heard` listens to this call's topic."""
        while not (await heard.next(_LOOK_AGAIN_SECONDS) or await self.was_cancelled()):
            pass


def with_new_session(send: Send) -> Send:
    async def send_with_header(message: Message) -> None:
        if message["type"] == "http.response.start":
            header = (SESSION_HEADER.encode(), uuid4().hex.encode())
            message = {**message, "headers": [*message["headers"], header]}
        await send(message)

    return send_with_header
