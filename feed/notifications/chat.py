"""Sending through Apprise. Slow to import, so it is loaded on first use."""

import re

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat

from core.addresses import Unreachable, check_host
from core.errors import Invalid
from feed.notifications.content import Notification
from feed.notifications.services import service_at

TIMEOUT_SECONDS = 20

# Chat services read @name and <!channel> as pings, and <url|words> and [words](url) as links.
_HARMLESS = str.maketrans(
    {
        "@": "@\N{ZERO WIDTH SPACE}",
        "]": "]\N{ZERO WIDTH SPACE}",
        "<": "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}",
    }
)
# These show a message as markdown, whatever it is said to be. Apprise would escape our links
# along with the words for the last two, and nothing for the rest, so it is told not to convert.
_SHOWS_MARKDOWN = {
    "discord": NotifyFormat.TEXT,
    "mmost": NotifyFormat.TEXT,
    "mmosts": NotifyFormat.TEXT,
    "webex": NotifyFormat.MARKDOWN,
    "workflows": NotifyFormat.MARKDOWN,
}
_INLINE_MARKUP = re.compile(r"[\\`*_~|$\[\]]")


def plugin_for(address: str) -> NotifyBase:
    service = service_at(address)
    asset = AppriseAsset(
        app_id="Signalbox",
        app_desc="Signalbox",
        http_redirects=False,
        image_url_mask="",
        image_url_logo="",
        service_timeout=TIMEOUT_SECONDS,
    )
    plugin = Apprise.instantiate(address, asset=asset)
    if plugin is None or (service.names_host and plugin.host != service.host):
        raise Invalid(f"That is not a complete {service.scheme}:// address.", field="address")
    return plugin


def send(address: str, notification: Notification) -> None:
    service = service_at(address)
    check_host(host := service.host)
    escape = _as_markdown if service.scheme in _SHOWS_MARKDOWN else _as_text
    delivered = Apprise(plugin_for(address)).notify(
        title=escape(notification.title),
        body=notification.text(escape),
        body_format=_SHOWS_MARKDOWN.get(service.scheme, NotifyFormat.TEXT),
    )
    if not delivered:
        raise Unreachable(f"{host} did not accept the notification. Check the channel's address.")


def _as_text(words: str) -> str:
    return words.translate(_HARMLESS)


def _as_markdown(words: str) -> str:
    """On one line, which begins with our own words, so that it opens no heading, list or quote."""
    return _INLINE_MARKUP.sub(r"\\\g<0>", _as_text(" ".join(words.split())))
