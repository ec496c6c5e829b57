"""Which Apprise addresses a member may use.

Apprise makes its own connections, so their addresses can't be pinned, and some of its schemes
and options read files, run programs or fetch other addresses. So it gets only services whose
host belongs to their vendor, or a host that the server's operator opened, and only plain options.
"""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl

from core.addresses import is_opened
from core.errors import Invalid

_VENDOR_HOSTS = {
    "slack": "hooks.slack.com",
    "discord": "discord.com",
    "tgram": "api.telegram.org",
    "gchat": "chat.googleapis.com",
    "pover": "api.pushover.net",
    "pagerduty": "events.pagerduty.com",
    "opsgenie": "api.opsgenie.com",
    "webex": "webexapis.com",
}
_SELF_HOSTED = ("ntfy", "ntfys", "mmost", "mmosts", "gotify", "gotifys", "json", "jsons")
_TEAMS_DOMAINS = (".logic.azure.com", ".api.powerplatform.com")
_PLAIN_OPTIONS = frozenset(
    [
        "api-version",
        "botname",
        "channel",
        "key",
        "mode",
        "pa",
        "priority",
        "region",
        "route",
        "severity",
        "sig",
        "silent",
        "sound",
        "sp",
        "sv",
        "thread",
        "to",
        "token",
        "topic",
    ]
)

# The addresses that these services show for copying, which Apprise also understands.
_COPIED = {
    "https://hooks.slack.com/": "slack",
    "https://discord.com/api/webhooks/": "discord",
    "https://chat.googleapis.com/v1/spaces/": "gchat",
}
_ADDRESS = re.compile(
    r"(?P<scheme>[a-z]+)://(?P<rest>[\w.:@/#+=%~-]+)(?:\?(?P<query>\S*))?", re.ASCII
)
_AUTHORITY = re.compile(r"(?:[\w.:%~-]+@)?(?P<host>[a-z\d.-]+)(?::\d{1,5})?(?:/[^@]*)?", re.ASCII)


@dataclass(frozen=True)
class Service:
    scheme: str
    host: str
    # The address itself named the host, so Apprise's reading of it must agree with ours.
    names_host: bool


def service_at(address: str) -> Service:
    """Apply the rules that need neither Apprise nor a lookup. Errors never repeat the address."""
    parts = _ADDRESS.fullmatch(address)
    if not parts:
        raise _refusal("That is not an Apprise address. Give one like slack://A/B/C.")
    query = parts["query"] or ""
    # Apprise also splits options at semicolons.
    for option, _ in parse_qsl(query.replace(";", "&"), keep_blank_values=True):
        if option not in _PLAIN_OPTIONS:
            raise _refusal(f"The option {option[:40]!r} is not allowed.")

    copied = (scheme for start, scheme in _COPIED.items() if address.startswith(start))
    scheme = next(copied, parts["scheme"])
    if scheme in _VENDOR_HOSTS:
        return Service(scheme, _VENDOR_HOSTS[scheme], names_host=False)

    authority = _AUTHORITY.fullmatch(parts["rest"])
    host = authority["host"] if authority else ""
    if scheme in ("workflows", "https") and host.endswith(_TEAMS_DOMAINS):
        return Service("workflows", host, names_host=True)
    if scheme not in _SELF_HOSTED:
        schemes = ", ".join([*_VENDOR_HOSTS, "workflows (Teams)", *_SELF_HOSTED])
        raise _refusal(
            f"That service is not supported. Use a signed webhook, or one of: {schemes}."
        )
    if not (is_opened(host) or (scheme, host) == ("ntfys", "ntfy.sh")):
        raise _refusal(f"{scheme}:// works only with a host listed in SIGNALBOX_PRIVATE_HOSTS.")
    return Service(scheme, host, names_host=True)


def _refusal(message: str) -> Invalid:
    return Invalid(message, field="address")
