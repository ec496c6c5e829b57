"""Sending through Apprise. Slow to import, so it is loaded on first use."""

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
    host = service_at(address).host
    check_host(host)
    delivered = Apprise(plugin_for(address)).notify(
        title=notification.title.translate(_HARMLESS),
        body=notification.text.translate(_HARMLESS),
        body_format=NotifyFormat.TEXT,
    )
    if not delivered:
        raise Unreachable(f"{host} did not accept the notification. Check the channel's address.")
