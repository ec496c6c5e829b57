"""A real SMTP server on loopback, which takes mail only over TLS and after sign-in."""

import datetime
import email
import email.policy
import ipaddress
import ssl
import threading
from contextlib import contextmanager

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.server import free_port

USER, PASSWORD = "postie", "s3cret-stamp"


class Mailbox:
    def __init__(self, certificate):
        self.certificate, self.port, self.messages = certificate, free_port(), []
        # Clear it to make the server hang once it has a message.
        self.answers = threading.Event()
        self.answers.set()

    def url(self, scheme, password=PASSWORD):
        return f"{scheme}://{USER}:{password}@127.0.0.1:{self.port}"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        if not session.authenticated:
            return "530 Sign in first"
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.SMTP))
        await server.loop.run_in_executor(None, self.answers.wait)
        return "250 OK"


@contextmanager
def mail_server(folder, scheme):
    mailbox = Mailbox(_self_signed(folder / "mail.pem"))
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(mailbox.certificate)
    security = {
        "smtp+tls": {"tls_context": tls, "require_starttls": True},
        "smtp+ssl": {"ssl_context": tls, "auth_require_tls": False},  # it knows only of STARTTLS
    }
    controller = Controller(
        mailbox,
        hostname="127.0.0.1",
        port=mailbox.port,
        server_hostname="localhost",
        ready_timeout=60,
        authenticator=_authenticate,
        **security[scheme],
    )
    controller.start()
    try:
        yield mailbox
    finally:
        mailbox.answers.set()
        controller.stop()


def _authenticate(server, session, envelope, mechanism, given):
    return AuthResult(success=tuple(given) == (USER.encode(), PASSWORD.encode()), handled=False)


def _self_signed(file):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=mail")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    host = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(host, critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    file.write_bytes(certificate.public_bytes(pem) + private)
    return file
