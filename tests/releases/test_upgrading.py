"""Each release leaves a small database here. Today's migrations must open it whole."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.apps import apps

from accounts.models import Brain
from config.backups.archive import tables_of
from config.migrating import migrate_if_needed
from tests.support.server import Server

SECRET_KEY = "only for the release fixtures"
FIXTURES = sorted(Path(__file__).parent.glob("*.sqlite3.gz"))


def rows_of(file):
    with closing(sqlite3.connect(file)) as database:
        database.row_factory = sqlite3.Row
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []
        names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            name: [dict(row) for row in database.execute(f"SELECT * FROM {name}")]
            for (name,) in names
            if not name.startswith(("sqlite_", "search_"))  # the index may be built afresh
        }


def migrate_and_read_everything():
    migrate_if_needed()
    for model in tables_of(apps).values():
        list(model._base_manager.all())
    return Brain.objects.get().variables()


def test_there_is_a_fixture():
    assert FIXTURES


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda fixture: fixture.name)
def test_a_database_of_an_earlier_release_opens_whole(fixture, tmp_path, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    file = tmp_path / "data" / "signalbox.sqlite3"
    file.parent.mkdir()
    file.write_bytes(gzip.decompress(fixture.read_bytes()))
    before = rows_of(file)

    with Server(tmp_path, SIGNALBOX_SECRET_KEY=SECRET_KEY) as server:
        variables = server.call("tests.releases.test_upgrading.migrate_and_read_everything")

    assert "OPENAI_API_KEY" in variables
    after = rows_of(file)
    assert before["workflows_step"]
    for table, rows in before.items():
        for row in rows:
            assert any(row.items() <= kept.items() for kept in after[table]), (table, row)
