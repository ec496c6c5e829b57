"""Writing a backup of one moment, without holding up anybody who writes meanwhile."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, is_zipfile

from django.apps import apps
from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model
from django.utils import timezone

from config.backups.archive import FORMAT, MANIFEST, Manifest, file_of, line_of, tables_of
from config.backups.key_file import keep_beside, key_file_of, keys_beside, written_whole
from core.encryption import encrypt
from core.errors import Conflict

_ROWS_AT_ONCE = 200  # a row may hold megabytes


def save_backup(path: Path) -> Manifest:
    # A key that the server made up may exist nowhere else. One that it was given is not written.
    ours = [] if os.environ.get("SIGNALBOX_SECRET_KEY") else [settings.SECRET_KEY]
    try:
        _refuse_to_overwrite_something_else(path)
        with written_whole(path) as file:
            manifest = _write_archive(file)
            # Wherever this is interrupted, whichever archive is left has its key beside it.
            keep_beside(path, ours + keys_beside(path))
        keep_beside(path, ours)
    except OSError as error:
        raise Conflict(f"Can't write {path}: {error.strerror}.") from None
    return manifest


def _refuse_to_overwrite_something_else(path: Path) -> None:
    if path.is_dir() or (path.exists() and not path.is_file()):
        raise Conflict(f"{path} is not a plain file. Name the file to write.")
    if path.exists() and path.stat().st_size and not is_zipfile(path):
        raise Conflict(f"{path} exists and is not a backup. Name another file.")
    if (key_file := key_file_of(path)).exists() and not key_file.is_file():
        raise Conflict(f"The key belongs in {key_file}, which is not a plain file.")


def _write_archive(file: IO[bytes]) -> Manifest:
    tables = tables_of(apps)
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive, _one_moment():
        manifest = Manifest(
            format=FORMAT,
            created_at=timezone.now().isoformat(),
            migrations=[list(each) for each in MigrationRecorder(connection).applied_migrations()],
            columns={name: _columns_of(model) for name, model in tables.items()},
            rows={name: _write_table(archive, name, model) for name, model in tables.items()},
            key_check=encrypt(""),
        )
        archive.writestr(MANIFEST, json.dumps(asdict(manifest), indent=1))
    return manifest


def _columns_of(model: type[Model]) -> list[str]:
    return [each.attname for each in model._meta.local_concrete_fields if not each.generated]


def _write_table(archive: ZipFile, name: str, model: type[Model]) -> int:
    rows = model._base_manager.order_by().values_list(*_columns_of(model))
    count = 0
    with archive.open(file_of(name), "w", force_zip64=True) as lines:
        for row in rows.iterator(_ROWS_AT_ONCE):
            lines.write(line_of(row))
            count += 1
    return count


@contextmanager
def _one_moment() -> Iterator[None]:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("BEGIN DEFERRED")  # `atomic` would take the write lock
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
        else:
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
                yield
