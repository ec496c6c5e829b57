import io
import re

import pytest
from allauth.mfa.models import Authenticator
from django.core.management import call_command
from django.db import connection
from django.test import Client

from accounts.actor import Actor
from accounts.models import Event, Member, User
from accounts.operations.invitations import invite_first_owner, invite_member
from tests.console.people import console_of
from tests.support.one_time_codes import code_for
from tests.support.server import PASSWORD, eventually, free_port

LOGIN = "/console/account/login/"
RESET = "/console/account/password/reset/"
NEW_PASSWORD = "another long phrase"


def sign_in(client, member, password=PASSWORD, **fields):
    return client.post(LOGIN, {"login": member.email, "password": password, **fields})


def is_signed_in(client):
    return client.get("/console/").status_code == 200


def choose_password(client, link):
    address = client.get(link).url
    return client.post(address, {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD})


def reset_link(*arguments):
    return call_command("resetpassword", *arguments, stdout=io.StringIO())


def add_second_factor(client, member):
    sign_in(client, member)
    client.post("/console/account/reauthenticate/", {"password": PASSWORD})
    address = "/console/account/second-factor/totp/activate/"
    secret = client.get(address).context["form"].secret
    assert client.post(address, {"code": code_for(secret)}, follow=True).status_code == 200
    client.logout()
    return secret


def test_signing_in_goes_on_to_the_page_that_was_asked_for(client, owner):
    assert client.get("/console/search/?q=a").url == f"{LOGIN}?next=/console/search/%3Fq%3Da"
    assert sign_in(client, owner, next="/console/search/?q=a").url == "/console/search/?q=a"


def test_signing_in_never_goes_on_to_another_site(client, owner):
    assert sign_in(client, owner, next="https://elsewhere.example/").url == "/console/"


def test_five_wrong_passwords_lock_the_account_in_the_database(client, owner):
    for _ in range(5):
        assert "do not match" in sign_in(client, owner, "wrong").text

    assert "Too many failed attempts" in sign_in(Client(REMOTE_ADDR="127.0.0.2"), owner).text
    with connection.cursor() as cursor:
        cursor.execute("SELECT cache_key FROM console_rate_limits")
        assert any("login_failed" in key for (key,) in cursor.fetchall())


def test_a_flood_of_attempts_gets_our_own_page(client, db):
    answers = [client.post(LOGIN) for _ in range(31)]
    assert answers[-1].status_code == 429
    assert "Wait a minute" in answers[-1].text


@pytest.mark.parametrize("page", ["signup", "email"])
def test_there_is_no_signing_up_and_no_changing_of_address(client, owner, page):
    client.force_login(owner.user)
    assert client.get(f"/console/account/{page}/").status_code == 404


def test_only_a_post_signs_out(client, owner):
    client.force_login(owner.user)
    client.get("/console/account/logout/")
    assert is_signed_in(client)
    client.post("/console/account/logout/")
    assert not is_signed_in(client)


def test_a_second_factor_is_stored_encrypted_and_asked_for(
    client, owner, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        secret = add_second_factor(client, owner)
    assert secret not in str(list(Authenticator.objects.values("data")))
    assert Event.objects.filter(verb="second factor activated").exists()

    sign_in(client, owner, next="/console/search/")
    assert not is_signed_in(client)
    challenge = sign_in(client, owner, next="/console/search/").url
    assert "Incorrect code" in client.post(challenge, {"code": "abcdef"}).text
    assert client.post(challenge, {"code": code_for(secret, 1)}).url == "/console/search/"


def test_a_mailed_link_resets_a_password_once(client, owner, settings, mailoutbox):
    settings.CAN_SEND_EMAIL = True
    known, unknown = (client.post(RESET, {"email": to}) for to in (owner.email, "x@acme.example"))
    assert known.url == unknown.url
    (mail,) = eventually(lambda: mailoutbox)
    link = re.search(rf"{settings.PUBLIC_URL}(\S+)", mail.body)[1]

    choose_password(client, link)

    assert "no longer works" in Client().get(link).text
    sign_in(client, owner, NEW_PASSWORD)
    assert is_signed_in(client)


def test_a_broken_mail_server_does_not_show_who_has_an_account(client, owner, settings):
    settings.CAN_SEND_EMAIL = True
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    assert client.post(RESET, {"email": owner.email}).url == f"{RESET}sent/"


def test_without_mail_the_page_names_the_command_and_its_link_works(client, owner, settings):
    settings.CAN_SEND_EMAIL = False
    assert "resetpassword" in client.get(RESET).text
    choose_password(client, reset_link(owner.email))
    sign_in(client, owner, NEW_PASSWORD)
    assert is_signed_in(client)


def test_a_reset_keeps_the_second_factor_unless_the_operator_removes_it(client, owner):
    add_second_factor(client, owner)
    choose_password(client, reset_link(owner.email))
    assert "second-factor" in sign_in(client, owner, NEW_PASSWORD).url

    reset_link(owner.email, "--remove-second-factor")
    assert sign_in(Client(), owner, NEW_PASSWORD).url == "/console/"


def test_a_reset_shuts_out_whoever_had_the_account_and_is_logged(client, owner, api_as):
    their_browser, their_token = console_of(owner), api_as(owner)

    choose_password(client, reset_link(owner.email))

    assert not is_signed_in(their_browser)
    assert their_token.get("/api/v1/inbox").status_code == 401
    assert Event.objects.filter(subject_id=owner.id, verb="password reset").exists()


def test_the_first_owner_sets_an_email_and_password_once(client, organisation):
    link = invite_first_owner(organisation)
    typed = {"email": "first@acme.example", "password": "short"}
    assert "too short" in client.post(link, typed).text

    client.post(link, typed | {"password": PASSWORD})

    assert is_signed_in(client)
    assert Member.objects.values_list("role", "user__email").get() == ("OWNER", typed["email"])
    assert Client().get(link).status_code == 404


def test_an_invitation_is_for_the_address_that_it_names(client, owner):
    link = invite_member(actor=Actor.of_member(owner), email="new@acme.example", role="VIEWER")
    client.get(link)
    client.post(link, {"email": "other@acme.example", "password": PASSWORD})
    assert Member.objects.get(role="VIEWER").email == "new@acme.example"


def test_an_invitation_cannot_take_over_an_existing_account(client, owner, member, other_brain):
    outsider = member("OWNER", of=other_brain.organisation)
    link = invite_member(actor=Actor.of_member(owner), email=outsider.email, role="MEMBER")

    assert client.post(link, {"password": NEW_PASSWORD}).status_code == 403
    assert not is_signed_in(client)
    assert User.objects.get(email=outsider.email).check_password(PASSWORD)

    sign_in(client, outsider)
    assert client.post(link).url == "/console/?brain=acme"
