"""A database that this process must not touch, and changing the secret key."""

import gzip
import io
import sqlite3

import pytest
from allauth.mfa.models import Authenticator
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from accounts.actor import Actor
from accounts.models import Brain, CallbackSecret
from config import stored_secrets
from core.encryption import decrypt, encrypt
from engine.runs.starting import request_run
from feed.models import Channel
from feed.operations.channels import add_channel
from tests.releases.instance import FOLDER
from tests.releases.test_first_database import SECRET_KEY
from tests.support.server import Server
from tests.support.tenants import workflow
from workflows.models import Execution


def run(*arguments):
    call_command(*map(str, arguments), stdout=(printed := io.StringIO()))
    return printed.getvalue()


def any_command():
    return run("adduser", "new@acme.example", "--org", "acme", "--role", "viewer")


def every_secret():
    channel = Channel.objects.get()
    stored = [
        Brain.objects.get().encrypted_variables,
        CallbackSecret.objects.get().encrypted_secret,
        Execution.objects.get().encrypted_caller_jwt,
        Authenticator.objects.get().data["secret"],
        channel.encrypted_address,
        channel.encrypted_secret,
    ]
    return [decrypt(each) for each in stored]


@pytest.fixture
def old_key_file(brain, owner, deploy, service, settings, tmp_path):
    """It holds the key of a database that has a secret of each kind."""
    deploy(workflow("GO", type="RUNNABLE"), {"TOKEN": "hunter2"})
    request_run(actor=Actor.system(brain), code="GO", caller_jwt="a.b.c")
    add_channel(actor=Actor.of_member(owner), kind="webhook", address=service.url)
    Authenticator.objects.create(user=owner.user, type="totp", data={"secret": encrypt("ABCD")})
    (tmp_path / "old").write_text(f"{settings.SECRET_KEY}\n")
    return tmp_path / "old"


@pytest.mark.parametrize("app", ["feed", "an_app_to_come"])
def test_a_database_of_a_later_release_is_refused(db, app):
    MigrationRecorder(connection).record_applied(app, "9999_later")

    with pytest.raises(CommandError, match=rf"a later release \({app}.9999_later\)"):
        any_command()


def test_an_sqlite_without_returning_is_refused(db, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))

    if connection.vendor == "sqlite":
        with pytest.raises(CommandError, match=r"SQLite 3\.35 or later"):
            any_command()
    else:
        assert any_command()


def test_a_released_database_is_not_migrated_under_the_wrong_key_but_can_be_moved_to_it(
    tmp_path, monkeypatch
):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    file = tmp_path / "data" / "signalbox.sqlite3"
    file.parent.mkdir()
    file.write_bytes(gzip.decompress((FOLDER / "0.1.0.sqlite3.gz").read_bytes()))
    (tmp_path / "old").write_text(SECRET_KEY)

    with Server(tmp_path, empty=True, SIGNALBOX_SECRET_KEY="another") as server:
        refused = server.command("serve", "--port", server.port)
        assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
        assert "SIGNALBOX_SECRET_KEY" in refused.stderr
        assert b"feed_item" not in file.read_bytes()

        assert server.command("changekey", "--old-key-file", tmp_path / "old").returncode == 0
        read = "tests.releases.test_first_database.migrate_and_read_everything"
        assert "OPENAI_API_KEY" in server.call(read)


def test_changing_the_key_keeps_every_secret_and_shuts_out_the_old_key(old_key_file, settings):
    secrets, old_key = every_secret(), settings.SECRET_KEY
    with pytest.raises(CommandError, match="the one in use"):
        run("changekey", "--old-key-file", old_key_file)
    settings.SECRET_KEY = "new"

    assert f"Moved {len(secrets)} secrets" in run("changekey", "--old-key-file", old_key_file)

    assert every_secret() == secrets
    assert any_command()
    settings.SECRET_KEY = old_key
    with pytest.raises(CommandError, match="under another key"):
        any_command()


def test_a_change_of_key_that_fails_changes_nothing(old_key_file, settings, monkeypatch):
    secrets, old_key = every_secret(), settings.SECRET_KEY
    settings.SECRET_KEY = "new"
    (mistaken := old_key_file.with_name("mistaken")).write_text("never the key")
    with pytest.raises(CommandError, match="Nothing was changed"):
        run("changekey", "--old-key-file", mistaken)
    only_three = iter([encrypt("")] * 3)
    monkeypatch.setattr(stored_secrets, "reencrypt", lambda *_: next(only_three))
    with pytest.raises(StopIteration):
        run("changekey", "--old-key-file", old_key_file)

    settings.SECRET_KEY = old_key
    assert every_secret() == secrets


def test_secrets_are_cleared_only_when_their_key_is_lost(old_key_file, settings, owner):
    with pytest.raises(CommandError, match="Nothing was cleared"):
        run("changekey", "--old-key-lost")
    old_key, settings.SECRET_KEY = settings.SECRET_KEY, "new"

    printed = run("changekey", "--old-key-lost")

    assert "TOKEN" in printed
    assert f"Second factor of {owner.email}" in printed
    assert stored_secrets.reencrypt_secrets(old_key=old_key) == 0  # no kind was overlooked
    assert any_command()
