import asyncio
import gzip
import socket
import ssl
import threading
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from core.addresses import Unreachable, UnsafeAddress, check_address, check_url
from core.errors import Invalid, TooLarge
from core.outbound import Call, send
from tests.support.loopback import OutsideService


@pytest.fixture
def names(monkeypatch, settings):
    """A stand-in resolver. Each lookup of a name takes the next of its answers."""
    settings.PRIVATE_HOSTS = ["hooks.internal"]
    answers = {}

    def getaddrinfo(host, port, *_, **__):
        if not answers.get(host):
            raise socket.gaierror
        return [
            (socket.AF_INET, socket.SOCK_STREAM, 6, "", (a, port)) for a in answers[host].pop(0)
        ]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return answers


@pytest.fixture
def post(service, names):
    names["hooks.internal"] = [["127.0.0.1"]]
    url = f"http://hooks.internal:{service.server_port}/hook"
    return lambda **options: asyncio.run(send(Call("POST", url, **options)))


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "192.168.0.9", "169.254.0.7", "100.64.0.1", "0.0.0.0"),
        *("224.0.0.9", "::1", "fd00::1", "fe80::1", "fec0::1"),
        *("::ffff:10.1.2.3", "64:ff9b::a01:203", "2002:a01:203::", "::a01:203"),
    ],
)
def test_one_private_address_among_public_ones_refuses_the_host(names, address):
    names["shop.example"] = [["93.184.216.34", address]]
    with pytest.raises(UnsafeAddress, match="SIGNALBOX_PRIVATE_HOSTS"):
        check_address("https://shop.example/")


def test_a_public_host_gives_the_addresses_to_connect_to(names):
    names["shop.example"] = [["93.184.216.34", "2606:2800:220:1::1"]]
    assert check_address("https://Shop.Example./x") == ["93.184.216.34", "2606:2800:220:1::1"]


@pytest.mark.parametrize(
    "url",
    [
        *("http://shop.example/", "ftp://shop.example/", "shop.example", "https://", ""),
        *("https://shop.example:x/", "https://a.example\\@b.example/", "https://a.example/\n"),
    ],
)
def test_anything_but_a_plain_https_url_is_refused(names, url):
    with pytest.raises(UnsafeAddress):
        check_url(url)


@pytest.mark.parametrize(
    "host", ["sub.shop.example", "shop.example@other.example", "hooks.internal"]
)
def test_the_allow_list_matches_whole_hosts(names, host):
    assert check_url("https://SHOP.example:8443/", allowed_hosts=["shop.EXAMPLE"]).port == 8443
    with pytest.raises(UnsafeAddress, match="allowed-callback-domains"):
        check_url(f"https://{host}/", allowed_hosts=["shop.example"])


def test_a_loopback_server_gets_nothing_until_its_host_is_opened(service, names):
    names["shop.example"] = [["127.0.0.1"]]
    with pytest.raises(UnsafeAddress):
        asyncio.run(send(Call("GET", f"https://shop.example:{service.server_port}/")))
    assert service.requests == []


def test_a_call_goes_to_the_checked_address_without_a_second_lookup(service, post):
    assert post(body=b"hello").ok
    assert service.requests[0].body == b"hello"
    assert service.requests[0].headers["Host"] == f"hooks.internal:{service.server_port}"


def self_signed(host):
    """A key and a certificate, as one PEM file."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={host}")
    validity = (now - timedelta(days=1), now + timedelta(days=1))
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, *validity)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False)
        .sign(key, SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return private + certificate.public_bytes(Encoding.PEM)


def test_a_pinned_call_still_checks_the_certificate_against_the_name(
    names, settings, monkeypatch, tmp_path
):
    pem = tmp_path / "hooks.pem"
    pem.write_bytes(self_signed("hooks.internal"))
    monkeypatch.setattr(
        "core.transport.tls_context", lambda: ssl.create_default_context(cafile=pem)
    )
    settings.PRIVATE_HOSTS = ["hooks.internal", "other.internal"]
    names |= {host: [["127.0.0.1"]] for host in settings.PRIVATE_HOSTS}
    secure, context = OutsideService(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    with secure:
        assert asyncio.run(send(Call("GET", f"https://hooks.internal:{secure.server_port}"))).ok
        with pytest.raises(Unreachable, match="certificate"):
            asyncio.run(send(Call("GET", f"https://other.internal:{secure.server_port}")))


def test_a_redirect_is_an_answer_and_is_not_followed(service, post):
    service.respond = lambda request: (302, "", {"Location": f"{service.url}/elsewhere"})
    answer = post()
    assert (answer.status, answer.ok, len(service.requests)) == (302, False, 1)


def test_the_size_limit_counts_inflated_bytes(service, post):
    service.respond = lambda request: (
        200,
        gzip.compress(b"a" * 5000),
        {"Content-Encoding": "gzip"},
    )
    with pytest.raises(TooLarge):
        post(max_answer_bytes=1000)


def test_a_silent_server_is_given_up_on(service, post):
    service.respond = lambda request: threading.Event().wait(2)
    with pytest.raises(Unreachable, match="did not answer"):
        post(timeout=0.05)


def test_a_bad_header_is_refused_without_quoting_it(post):
    with pytest.raises(Invalid) as refusal:
        post(headers={"Authorization": "hunter2\r\nX-Other: 1"})
    assert "hunter2" not in str(refusal.value)
