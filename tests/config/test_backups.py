import errno
import itertools
import json
import re
import stat
import tarfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from uuid import uuid4
from zipfile import ZipFile

import pytest
from allauth.mfa.models import Authenticator
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import IntegrityError, connection
from django.db.migrations.recorder import MigrationRecorder
from django.test import Client

from accounts.actor import Actor
from accounts.models import Brain, Event, Member, Organisation
from accounts.operations.organisations import ensure_organisation
from config.backups import saving
from config.backups.archive import tables_of
from core.encryption import decrypt, encrypt
from feed.operations.channels import add_channel
from tests.releases.instance import FOLDER
from tests.support.server import PASSWORD
from tests.support.tenants import workflow
from traces.models import SpanBatch
from workflows.models import Run, Step, Workflow

pytestmark = pytest.mark.django_db(transaction=True)

ODD_TEXT = 'two\nlines \u2028 "quoted" \\ 😀'


@pytest.fixture
def file(tmp_path, brain, deploy, api):
    """The backup of an instance with a value of each kind."""
    deploy(workflow("GREET"), {"BANK_KEY": "s3cret-value"})
    run = Run.objects.create(
        brain=brain,
        workflow=Workflow.objects.get(),
        origin="api",
        input=ODD_TEXT,
        variables={"big": 2**70, "nested": [None, 0.1, {"": False}]},
        cost=Decimal("0.000001"),
        created_at=datetime(2026, 3, 10, 1, 2, 3, 456789, UTC),
    )
    Step.objects.create(run=run, position=0, role="user", content="x" * 2_000_000)
    SpanBatch.objects.create(brain=brain, trace_id="a" * 32, facts=b"", body=bytes(range(256)))
    call_command("backup", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def contents():
    return {
        name: list(model._base_manager.order_by("pk").values())
        for name, model in tables_of(apps).items()
    }


def empty_the_instance():
    call_command("flush", interactive=False, inhibit_post_migrate=True)


def with_manifest(file, change):
    copy = file.with_name("changed.zip")
    with ZipFile(file) as old, ZipFile(copy, "w") as new:
        manifest = json.loads(old.read("manifest.json"))
        change(manifest)
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "manifest.json" else old.read(name))
    return copy


def test_a_restored_instance_holds_exactly_what_was_backed_up(file, api):
    before = contents()
    empty_the_instance()
    ensure_organisation(slug="default")  # as after a first start

    call_command("restore", file)

    assert contents() == before
    assert api.get("/brain").status_code == 200
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with pytest.raises(IntegrityError, match="append-only"):
        Event.objects.update(verb="other")


def test_secrets_are_readable_under_the_key_of_the_new_instance(file, settings):
    empty_the_instance()
    settings.SECRET_KEY = "another key"

    call_command("restore", file)

    assert Brain.objects.get().variables() == {"BANK_KEY": "s3cret-value"}


def test_the_key_lies_beside_the_archive_and_not_in_it(file, settings):
    key_file = file.with_name("backup.zip.key")

    assert key_file.read_text() == f"{settings.SECRET_KEY}\n"
    assert stat.S_IMODE(key_file.stat().st_mode) == 0o600
    with ZipFile(file) as archive:
        assert all(settings.SECRET_KEY.encode() not in archive.read(n) for n in archive.namelist())


def test_a_key_from_the_environment_is_written_nowhere_and_found_there(file, settings, monkeypatch):
    settings.SECRET_KEY = "from a vault"
    monkeypatch.setenv("SIGNALBOX_SECRET_KEY", settings.SECRET_KEY)
    Brain.objects.get().set_variables({"BANK_KEY": "changed"})

    assert "SIGNALBOX_SECRET_KEY" in call_command("backup", file)
    assert list(file.parent.iterdir()) == [file]
    empty_the_instance()

    assert "again" not in call_command("restore", file)
    assert Brain.objects.get().variables() == {"BANK_KEY": "changed"}


@pytest.mark.parametrize("stopped_at", [1, 2, 3])
def test_an_interrupted_overwrite_leaves_the_archive_with_its_key(
    file, settings, monkeypatch, stopped_at
):
    settings.SECRET_KEY = "a second instance's key"
    Brain.objects.get().set_variables({"BANK_KEY": "s3cret-value"})
    replace, steps = Path.replace, itertools.count(1)

    def replace_until_the_disk_fails(draft, path):
        if next(steps) == stopped_at:
            raise OSError(errno.EIO, "Input/output error")
        replace(draft, path)

    monkeypatch.setattr(Path, "replace", replace_until_the_disk_fails)
    with pytest.raises(CommandError, match="Input/output"):
        call_command("backup", file)
    empty_the_instance()
    settings.SECRET_KEY = "a third instance's key"

    call_command("restore", file)

    assert Brain.objects.get().variables() == {"BANK_KEY": "s3cret-value"}


@pytest.mark.parametrize("beside", [None, b"\xff another instance's key"])
def test_without_its_key_the_rest_is_restored_and_the_secrets_are_listed(
    file, settings, owner, api, api_as, service, beside
):
    mine = api_as(owner)
    add_channel(actor=Actor.of_member(owner), kind="webhook", address=service.url, name="Pager")
    add_channel(actor=Actor.of_member(owner), kind="email", address="desk@acme.example")
    Authenticator.objects.create(user=owner.user, type="totp", data={"secret": encrypt("JBSWY3DP")})
    run = api.post("/workflows/GREET/run/async", {"caller_jwt": "a.b.c"}).json()["reference"]
    call_command("backup", file)
    key_file = file.with_name("backup.zip.key")
    key_file.write_bytes(beside) if beside else key_file.unlink()
    empty_the_instance()
    settings.SECRET_KEY = "another key"

    said = call_command("restore", file)

    for lost in ("BANK_KEY", "Callback secret of acme/support", "'Pager'", run, owner.email):
        assert lost in said
    tokens = re.findall(r"gAAAAA[\w=-]{80,}", str(contents()))
    assert len(tokens) == 2
    assert {decrypt(token) for token in tokens} == {
        "desk@acme.example",
        api.get("/callback-secret").json()["secret"],
    }
    assert Run.objects.filter(input=ODD_TEXT).exists()
    assert "Set up your second factor again" in mine.get("/api/v1/inbox").text
    assert Event.objects.filter(verb="second factor removed", subject_id=owner.id).exists()
    signed_in = Client().post(
        "/console/account/login/", {"login": owner.email, "password": PASSWORD}
    )
    assert signed_in["Location"] == "/console/"


def test_writes_made_during_a_backup_neither_wait_for_it_nor_appear_in_it(file, monkeypatch):
    write_table = saving._write_table

    def write_beside(name):
        ensure_organisation(slug=name.replace(".", "-").replace("_", "-"))
        connection.close()

    def write_table_while_busy(archive, name, model):
        with ThreadPoolExecutor(1) as other:
            other.submit(write_beside, name).result()
        return write_table(archive, name, model)

    before = contents()
    monkeypatch.setattr(saving, "_write_table", write_table_while_busy)
    call_command("backup", file)
    assert Organisation.objects.count() > 10
    empty_the_instance()

    call_command("restore", file)

    assert contents() == before


def test_a_backup_from_before_a_migration_is_migrated_after_loading(file):
    def before_the_worker_app(manifest):
        had = manifest["migrations"]
        manifest["migrations"] = [each for each in had if each[0] not in ("engine", "worker")]

    before = contents()
    empty_the_instance()

    call_command("restore", with_manifest(file, before_the_worker_app))

    assert contents() == before
    assert "worker_heartbeat" in connection.introspection.table_names()


def test_what_cannot_be_restored_is_refused_plainly_and_changes_nothing(file):
    with pytest.raises(CommandError, match="already has members"):
        call_command("restore", file)
    assert Member.objects.exists()
    empty_the_instance()
    cut = file.with_name("cut.zip")
    cut.write_bytes(file.read_bytes()[:-500])

    with pytest.raises(CommandError, match="No such file"):
        call_command("restore", file.with_name("absent.zip"))
    with pytest.raises(CommandError, match="damaged"):
        call_command("restore", cut)
    with pytest.raises(CommandError, match="damaged"):
        call_command(
            "restore", with_manifest(file, lambda m: m["rows"].update({"workflows.run": 2}))
        )
    with pytest.raises(CommandError, match="later release"):
        call_command("restore", with_manifest(file, lambda m: m["migrations"].append(["api", "9"])))
    assert not any(contents().values())


def test_an_earlier_releases_backup_that_fails_late_leaves_the_first_start_as_it_was(tmp_path):
    with tarfile.open(FOLDER / "0.1.0-sqlite.tar.xz") as fixture:
        fixture.extract("backup.zip", tmp_path, filter="data")
    miscounted = with_manifest(
        tmp_path / "backup.zip", lambda m: m["rows"].update({"api.answeredcall": 99})
    )
    ensure_organisation(slug="default")
    before = contents(), set(MigrationRecorder(connection).applied_migrations())

    with pytest.raises(CommandError, match="damaged"):
        call_command("restore", miscounted)

    assert (contents(), set(MigrationRecorder(connection).applied_migrations())) == before
    with pytest.raises(IntegrityError, match=r"(?i)foreign key"):
        Brain.objects.create(organisation_id=uuid4(), slug="orphan")


def test_a_backup_never_replaces_a_file_of_another_kind(tmp_path):
    (tmp_path / "signalbox.sqlite3").write_text("precious")

    with pytest.raises(CommandError, match="is not a backup"):
        call_command("backup", tmp_path / "signalbox.sqlite3")
    with pytest.raises(CommandError, match="No such file"):
        call_command("backup", tmp_path / "absent" / "backup.zip")

    assert (tmp_path / "signalbox.sqlite3").read_text() == "precious"
