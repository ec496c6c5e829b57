"""What a notification says. It links to cards and carries nothing that could decide one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

from django.conf import settings

from core.text import reveal
from feed.models import Item

MOST_LISTED = 10


@dataclass(frozen=True)
class Notification:
    id: UUID
    title: str
    # Words, which may be an agent's, each with a link of ours.
    lines: Sequence[tuple[str, str]]
    # The same news for a program.
    event: dict[str, Any]

    def text(self, escape: Callable[[str], str] = str) -> str:
        return "\n\n".join(f"{escape(words)}\n{link}" for words, link in self.lines)


def notification_about(items: Sequence[Item], *, notification_id: UUID) -> Notification:
    """One item, or a digest of several."""
    lines = [(_headline(item), _link(item)) for item in items[:MOST_LISTED]]
    if len(items) > MOST_LISTED:
        lines.append((f"And {len(items) - MOST_LISTED} more.", _feed_link()))
    title = _headline(items[0]) if len(items) == 1 else f"{len(items)} items need attention"
    event = {"type": "items.raised", "title": title, "items": [_describe(item) for item in items]}
    return Notification(notification_id, title, lines, event)


def trial_notification() -> Notification:
    title = "A test from Signalbox"
    lines = [("This channel works.", _feed_link())]
    return Notification(
        uuid4(), title, lines, {"type": "channel.tested", "title": title, "items": []}
    )


def _headline(item: Item) -> str:
    repeats = f" ({item.count} times)" if item.count > 1 else ""
    return reveal(f"{item.get_kind_display()} in {item.brain.name}: {item.title}{repeats}")


def _describe(item: Item) -> dict[str, Any]:
    return {
        "id": str(item.pk),
        "workspace_id": str(item.organisation_id),
        "brain": item.brain.slug,
        "kind": item.kind,
        "source_id": item.source_id,
        "title": item.title,
        "priority": item.priority,
        "blocking": item.blocking,
        "count": item.count,
        "deadline": item.deadline and item.deadline.isoformat(),
        "url": _link(item),
    }


def _feed_link() -> str:
    return f"{settings.PUBLIC_URL}/console/feed/"


def _link(item: Item) -> str:
    return f"{_feed_link()}{item.pk}/"
