"""The one guard on every address that a brain, an agent or a member supplies."""

import ipaddress
import socket
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import urlsplit

from django.conf import settings

from core.errors import Invalid, SignalboxError

_DEFAULT_PORTS = {"http": 80, "https": 443}
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_OPEN_IT = "An administrator can allow it with SIGNALBOX_PRIVATE_HOSTS."


class UnsafeAddress(Invalid):
    """Signalbox will not call this address. Trying again does not help."""


class Unreachable(SignalboxError):
    """A call that was allowed did not get a whole answer. Trying again may help."""


@dataclass(frozen=True)
class Destination:
    host: str
    port: int


def check_url(url: str, *, allowed_hosts: Collection[str] = ()) -> Destination:
    """Apply the rules that need no lookup. An empty allow-list allows every host.

    Messages name the host and never the whole URL, which may hold a token.
    """
    scheme, destination = check_syntax(url)
    host = destination.host
    if allowed_hosts and host not in {_canonical(allowed) for allowed in allowed_hosts}:
        raise UnsafeAddress(f"{host} is not in this brain's allowed-callback-domains.")
    if scheme != "https" and not is_opened(host):
        raise UnsafeAddress(f"The address of {host} must start with https://. {_OPEN_IT}")
    return destination


def check_host(host: str, port: int | None = None) -> list[str]:
    """Look the host up, and return its addresses only if every one of them is public.

    Connect to one of these, not to the name: a second lookup could give another answer.
    """
    host = _canonical(host)
    try:
        answers = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Unreachable(f"The host {host} could not be found.") from None
    addresses = list(dict.fromkeys(str(answer[4][0]) for answer in answers))
    if not is_opened(host) and not all(map(_is_public, addresses)):
        raise UnsafeAddress(f"{host} is a private or reserved address. {_OPEN_IT}")
    return addresses


def check_address(url: str, *, allowed_hosts: Collection[str] = ()) -> list[str]:
    """Both checks, for a URL. Blocks while the host is looked up."""
    destination = check_url(url, allowed_hosts=allowed_hosts)
    return check_host(destination.host, destination.port)


def check_syntax(url: str) -> tuple[str, Destination]:
    """The scheme and destination of a well-formed web address."""
    malformed = UnsafeAddress("That is not a web address. Give one like https://example.com/path.")
    # Parsers disagree about where the host is when these appear.
    if not url.isprintable() or "\\" in url:
        raise malformed
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        raise malformed from None
    if parts.scheme not in _DEFAULT_PORTS or not parts.hostname or " " in parts.netloc:
        raise malformed
    host = _canonical(parts.hostname)
    return parts.scheme, Destination(host, port or _DEFAULT_PORTS[parts.scheme])


def _canonical(host: str) -> str:
    return host.strip().strip("[]").rstrip(".").lower()


def is_opened(host: str) -> bool:
    return host in {_canonical(opened) for opened in settings.PRIVATE_HOSTS}


def _is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        if address.is_site_local:
            return False
        # Several kinds of IPv6 address carry an IPv4 one, and that is where packets end up.
        if address in _NAT64:
            address = ipaddress.IPv4Address(address.packed[-4:])
        else:
            address = address.ipv4_mapped or address.sixtofour or address
    return address.is_global and not (address.is_multicast or address.is_reserved)
