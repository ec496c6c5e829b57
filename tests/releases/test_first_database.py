"""The oldest database there is, of which no answers were recorded, keeps its records."""

import gzip
import sqlite3
from contextlib import closing

from django.apps import apps

from accounts.models import Brain
from config.backups.archive import tables_of
from config.migrating import migrate_if_needed
from tests.releases.instance import FOLDER
from tests.support.server import Server

SECRET_KEY = "only for the release fixtures"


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


def test_every_record_outlasts_the_migrations(tmp_path, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    file = tmp_path / "data" / "signalbox.sqlite3"
    file.parent.mkdir()
    file.write_bytes(gzip.decompress((FOLDER / "0.1.0.sqlite3.gz").read_bytes()))
    before = rows_of(file)

    with Server(tmp_path, empty=True, SIGNALBOX_SECRET_KEY=SECRET_KEY) as server:
        variables = server.call(f"{__name__}.migrate_and_read_everything")

    assert "OPENAI_API_KEY" in variables
    after = rows_of(file)
    assert before["workflows_step"]
    for table, rows in before.items():
        # Tables are renamed and columns move between them, so a moved row is known by its id.
        moved = [row for name in after.keys() - before.keys() for row in after[name]]
        for row in rows:
            if table in after:
                assert any(_agree(row, kept) for kept in after[table]), (table, row)
            else:
                key = next(iter(row.values()))
                assert any(key in kept.values() for kept in moved), (table, row)


def _agree(row, kept):
    return all(kept[column] == row[column] for column in row.keys() & kept.keys())
