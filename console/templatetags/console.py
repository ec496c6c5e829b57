"""The small components. Lists draw many of each, so they are functions rather than templates."""

from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from django import template
from django.template import Context
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import camel_case_to_spaces, capfirst

from console.columns import draw_table
from core.markdown import render_markdown
from core.text import reveal
from grading.scale import band_of

register = template.Library()
register.filter("markdown", render_markdown)
register.filter("reveal", reveal)
register.simple_tag(draw_table, takes_context=True, name="table")

_TONES = {
    "green": ("completed", "approved", "better"),
    "orange": ("awaitinginput", "awaiting_approval", "pending"),
    "red": ("failed", "rejected", "worse"),
    "accent": ("running",),
}
_TONE_OF_STATUS = {status: tone for tone, statuses in _TONES.items() for status in statuses}


@register.simple_tag(takes_context=True)
def link(context: Context, name: str, /, *args: object, **query: Any) -> str:
    """Like `url`, for a console page in the current brain. Keywords become the query."""
    address: str = context["tenant"].url(name, *args, **query)
    return address


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<span class="icon" data-icon="{}" aria-hidden="true"></span>', name)


@register.simple_tag(takes_context=True)
def grade(context: Context, value: float | None, band: str = "", entry: str = "") -> SafeString:
    """A grade as its number, colour and shape. It opens the entry that explains it."""
    if value is None:
        return SafeString("")
    number, band = tenths(value), band or str(band_of(value))
    if not entry:
        return format_html(
            '<span class="grade {0}" title="Grade {1}, {0}">{1}</span>', band, number
        )
    return format_html(
        '<a class="grade {0}" href="{2}" title="Grade {1}, {0}. Open the finding">{1}</a>',
        band,
        number,
        link(context, "entry", entry),
    )


@register.simple_tag
def status(value: str, label: str = "") -> SafeString:
    tone = _TONE_OF_STATUS.get(value.lower(), "grey")
    words = label or camel_case_to_spaces(value.lower() if value.isupper() else value).replace(
        "_", " "
    )
    return format_html('<span class="status {}">{}</span>', tone, capfirst(words))


@register.inclusion_tag("console/components/empty.html")
def empty_state(
    symbol: str, heading: str, advice: str, href: str = "", label: str = ""
) -> dict[str, str]:
    return {"symbol": symbol, "heading": heading, "advice": advice, "href": href, "label": label}


@register.filter
def when(moment: datetime | None) -> SafeString:
    """A time in the reader's zone, as briefly as is clear."""
    if moment is None:
        return SafeString("")
    local, today = timezone.localtime(moment), timezone.localdate()
    day = f"{local.day} {local:%b}" + ("" if local.year == today.year else f" {local.year}")
    return format_html(
        '<time datetime="{}" title="{}">{}, {}</time>',
        local.isoformat(timespec="seconds"),
        f"{local:%Y-%m-%d %H:%M:%S %Z}",
        "Today" if local.date() == today else day,
        f"{local:%H:%M}",
    )


@register.filter
def duration(length: timedelta | None) -> str:
    if length is None:
        return ""
    seconds = max(length.total_seconds(), 0)
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, seconds = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 48:
        return f"{hours // 24} days"
    return f"{hours} h {minutes} min" if hours else f"{minutes} min {seconds} s"


@register.filter
def until(start: datetime | None, end: datetime | None) -> str:
    return duration(end - start) if start and end and end > start else ""


@register.filter
def dollars(cost: Decimal | None) -> str:
    if cost is None:
        return ""
    if 0 < cost < Decimal("0.0001"):
        return "<$0.0001"
    return f"${cost:,.2f}" if cost >= 1 else f"${cost:.4f}"


@register.filter
def diff(unified: str) -> SafeString:
    """A unified diff, without the two lines that name its file."""
    marks = {"+": "ins", "-": "del"}
    lines = [
        ("span", SafeString(' class="gap"'), line)
        if line.startswith("@@")
        else (marks.get(line[:1], "span"), "", reveal(line[1:]))
        for line in unified.split("\n")[2:]
    ]
    return format_html(
        '<div class="diff">{}</div>', format_html_join("", "<{0}{1}>{2}</{0}>", lines)
    )


@register.filter
def tenths(average: float) -> str:
    """To one decimal place, but never up into the next band: 79.97 must not read as 80."""
    rounded = round(average, 1)
    return f"{rounded if band_of(rounded) == band_of(average) else rounded - 0.1:g}"


@register.filter
def signed(number: float) -> str:
    return f"{number:+.1f}".replace("-", "\N{MINUS SIGN}")


@register.filter
def thousands(number: int) -> str:
    return f"{number:,}"
