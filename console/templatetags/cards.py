"""Showing an agent's words so that what is read is all that is there."""

import json
import re
from datetime import datetime, timedelta
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from accounts.models import Event, Member
from console.cards.editing import readable_json, type_of
from core.markdown import render_markdown
from core.text import reveal
from engine.feed import badge
from workflows.queries.files import unified_diff

register = template.Library()

# Anything but plain ASCII, and enough white space to push what follows out of sight.
_SUSPECT = re.compile(r"(?P<blank>(?:\n[ \t]*){6,}|[ \t]{40,})|[^\x20-\x7e\n\t]+")
# One selector after a symbol only chooses its emoji style.
_EMOJI_STYLE = re.compile("(?<=[\u2100-\u2bff\U0001f000-\U0001faff])\ufe0f")


@register.filter
def exact(text: str) -> SafeString:
    """All of the text, with what could not be seen spelt out and highlighted."""
    return mark_safe(_SUSPECT.sub(_marked, escape(text)))


@register.filter
def exact_markdown(text: str) -> SafeString:
    # After rendering, because markdown can spell an invisible character as an entity.
    return mark_safe(reveal(_EMOJI_STYLE.sub("", render_markdown(text))))


@register.inclusion_tag("console/cards/arguments.html")
def arguments(given: Any) -> dict[str, Any]:
    named = given.items() if isinstance(given, dict) and given else [(None, given)]
    return {"rows": [(key, type_of(value), _as_text(value)) for key, value in named]}


@register.filter
def compact_json(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@register.simple_tag
def change_between(before: Any, after: Any) -> str:
    return unified_diff("arguments", readable_json(before), readable_json(after))


@register.filter
def remark(event: Event) -> str:
    """The one detail of an event that a timeline has room for."""
    details = (event.detail.get(name) for name in ("to", "reason", "note", "because", "input"))
    return str(next(filter(None, details), ""))


@register.filter
def time_left(deadline: datetime) -> str:
    minutes = int((deadline - timezone.now()).total_seconds() // 60)
    if minutes < 1:
        return "Under a minute left"
    if minutes < 120:
        return f"{minutes} min left"
    return f"{minutes // 60} h left" if minutes < 48 * 60 else f"{round(minutes / 1440)} days left"


@register.filter
def urgency_tone(deadline: datetime) -> str:
    left = deadline - timezone.now()
    return "red" if left < timedelta(hours=1) else "orange" if left < timedelta(days=1) else "grey"


@register.simple_tag
def unread_count(member: Member) -> int:
    return badge.unread_count(member)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else readable_json(value)


def _marked(found: re.Match[str]) -> str:
    text = found[0]
    if found["blank"]:
        counts = {
            "line breaks": text.count("\n"),
            "spaces": text.count(" "),
            "tabs": text.count("\t"),
        }
        return f"<mark>{', '.join(f'{n:,} {name}' for name, n in counts.items() if n)}</mark>"
    if reveal(text) == text:
        return text
    return "".join(
        each if reveal(each) == each else f"<mark>{reveal(each)}</mark>" for each in text
    )
