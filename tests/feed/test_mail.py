"""Mail, as EMAIL_URL describes it, to a real SMTP server."""

import runpy

import pytest
from asgiref.sync import async_to_sync

from accounts.actor import Actor
from feed.models import Channel
from feed.operations.channel_tests import send_test
from feed.operations.channels import add_channel
from tests.support.mail import mail_server
from tests.support.server import ROOT, eventually


@pytest.fixture(params=["smtp+tls", "smtp+ssl"])
def scheme(request):
    return request.param


@pytest.fixture
def use_url(monkeypatch, settings):
    def use(url):
        monkeypatch.setenv("EMAIL_URL", url)
        for name, value in runpy.run_path(ROOT / "config" / "settings.py").items():
            if name.startswith("EMAIL_") or name == "CAN_SEND_EMAIL":
                setattr(settings, name, value)

    return use


@pytest.fixture
def mailbox(scheme, use_url, tmp_path, monkeypatch):
    with mail_server(tmp_path, scheme) as mailbox:
        monkeypatch.setenv("SSL_CERT_FILE", str(mailbox.certificate))
        use_url(mailbox.url(scheme))
        yield mailbox


def error_of_a_test(member):
    actor = Actor.of_member(member)
    channel, _ = add_channel(actor=actor, kind="email", address="ops@acme.example")
    async_to_sync(send_test)(actor=actor, channel=channel)
    return Channel.objects.get(id=channel.id).last_error


def test_an_assignee_is_mailed_over_tls_after_signing_in(mailbox, manager, ask, work):
    ask(title="Refund Zoë", assignedTo=manager.email)

    work()

    (mail,) = mailbox.messages
    assert mail["To"] == manager.email
    assert mail["Subject"] == "[Signalbox] Approval in support: Refund Zoë"
    assert f"/console/feed/{manager.only()['id']}/" in mail.get_content()


def test_a_wrong_password_or_an_untrusted_certificate_is_named_and_sends_nothing(
    mailbox, scheme, use_url, owner, monkeypatch
):
    use_url(mailbox.url(scheme, password="mistaken"))
    assert "SMTPAuthenticationError" in error_of_a_test(owner)

    use_url(mailbox.url(scheme))
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "SSLCertVerificationError" in error_of_a_test(owner)
    assert mailbox.messages == []


def test_the_reset_page_answers_while_the_mail_server_hangs(mailbox, client, owner, settings):
    settings.EMAIL_TIMEOUT = None
    mailbox.answers.clear()

    assert client.post("/console/account/password/reset/", {"email": owner.email}).url

    (mail,) = eventually(lambda: mailbox.messages)
    assert "/password/reset/key/" in mail.get_content()
