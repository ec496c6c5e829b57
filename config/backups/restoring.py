"""Loading a backup into an instance that nobody uses yet: all of it, or nothing."""

import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from django.apps.registry import Apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, DataError, IntegrityError, connection, connections
from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, Model

from accounts.models import Brain, User
from config import event_log
from config.backups.archive import FORMAT, MANIFEST, Manifest, file_of, tables_of
from config.backups.key_file import keys_beside
from config.backups.lost_secrets import clear_lost_secrets
from config.migrating import Key, schema_as_of
from core.encryption import is_encrypted_under, reencrypt
from core.errors import Conflict, Invalid
from engine.restoring import hold_restored_work

_BYTES_AT_ONCE = 1 << 20
_WITHOUT_KEY = "the backup was restored without its key"
_ENCRYPTED_TEXT = re.compile(r'(?<=")gAAAA[\w=-]+(?=")')


class Restored(NamedTuple):
    manifest: Manifest
    # What must be entered again, because the backup's key was not found.
    lost_secrets: list[str]


def restore_backup(path: Path) -> Restored:
    lost_secrets: list[str] = []

    def make_safe() -> None:
        if key is None:
            lost_secrets.extend(clear_lost_secrets(because=_WITHOUT_KEY))
        hold_restored_work()

    try:
        with ZipFile(path) as archive:
            manifest = _manifest_of(archive)
            key = _key_of(path, manifest)
            if User.objects.exists() or Brain.objects.exists():
                raise Conflict(
                    "This instance already has members or brains. Restore into an empty one: "
                    "a new SIGNALBOX_DATA folder or a new PostgreSQL database."
                )
            with schema_as_of(_migrations_of(manifest), then=make_safe) as apps:
                _load(archive, manifest, apps, _translation_from(key))
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE" if connection.vendor == "postgresql" else "PRAGMA optimize")
    except OSError as error:
        raise Invalid(f"Can't read {error.filename or path}: {error.strerror}.") from None
    except (BadZipFile, EOFError, KeyError, zlib.error):
        raise Invalid(f"{path} is damaged, or is not a Signalbox backup.") from None
    except (DataError, IntegrityError) as error:
        cause = str(error).splitlines()[0]
        raise Invalid(f"Nothing was restored, because the database refused: {cause}") from None
    return Restored(manifest, lost_secrets)


def _manifest_of(archive: ZipFile) -> Manifest:
    try:
        fields = json.loads(archive.read(MANIFEST))
        if fields["format"] > FORMAT:
            raise _from_a_later_release()
        return Manifest(**fields)
    except (TypeError, ValueError) as error:
        raise BadZipFile from error


def _from_a_later_release() -> Conflict:
    return Conflict("This backup was made by a later release. Upgrade, then restore it.")


def _key_of(path: Path, manifest: Manifest) -> str | None:
    fits = partial(is_encrypted_under, token=manifest.key_check)
    known = filter(None, [settings.SECRET_KEY, manifest.secret_key])
    return next(filter(fits, known), None) or next(filter(fits, keys_beside(path)), None)


def _translation_from(old_key: str | None) -> Callable[[str], str]:
    """What turns a line's encrypted values into ones that this instance's key can read."""
    if old_key is None or old_key == settings.SECRET_KEY:
        return str

    def under_our_key(found: re.Match[str]) -> str:
        text = found.group()
        return reencrypt(text, old_key) if is_encrypted_under(old_key, text) else text

    return partial(_ENCRYPTED_TEXT.sub, under_our_key)


def _migrations_of(manifest: Manifest) -> set[Key]:
    """By today's names. A migration of an app that was renamed goes by the one that replaces it."""
    loader = MigrationLoader(None)
    had = {(app, name) for app, name in manifest.migrations}
    for key, migration in loader.replacements.items():
        if had.issuperset(migration.replaces):
            had = had.difference(migration.replaces) | {key}
    if not had.issubset(loader.graph.nodes):
        raise _from_a_later_release()
    if not all(had.issuperset(loader.graph.forwards_plan(key)) for key in had):
        raise BadZipFile
    return had


def _load(
    archive: ZipFile, manifest: Manifest, apps: Apps, translate: Callable[[str], str]
) -> None:
    tables = tables_of(apps)
    by_table_name = {model._meta.db_table: model for model in tables.values()}
    with event_log.unsealed(), connection.cursor() as cursor:
        for model in tables.values():  # a first start leaves an organisation and an invitation
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
        for name, columns in manifest.columns.items():
            # An app that is renamed keeps the names of its tables until a later migration.
            model = tables.get(name) or by_table_name[name.replace(".", "_")]
            with archive.open(file_of(name)) as lines:
                while batch := lines.readlines(_BYTES_AT_ONCE):
                    _insert(model, columns, (translate(each.decode()) for each in batch))
            if model._base_manager.count() != manifest.rows[name]:
                raise BadZipFile
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)
        connection.check_constraints()


def _insert(model: type[Model], columns: list[str], lines: Iterable[str]) -> None:
    """In plain SQL, since saving a model would stamp its automatic dates afresh."""
    by_name = {field.attname: field for field in model._meta.local_concrete_fields}
    fields = [by_name[column] for column in columns]
    quote = connection.ops.quote_name
    names = ", ".join(quote(str(field.column)) for field in fields)
    blanks = ", ".join(["%s"] * len(fields))
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({blanks})",
            list(_parameters(fields, lines)),
        )


def _parameters(fields: list[Field[Any, Any]], lines: Iterable[str]) -> Iterator[list[Any]]:
    database = connections[DEFAULT_DB_ALIAS]  # looked up once, not for each value
    for line in lines:
        try:
            values = list(zip(fields, json.loads(line), strict=True))
        except ValueError as error:
            raise BadZipFile from error
        yield [
            None if value is None else field.get_db_prep_save(field.to_python(value), database)
            for field, value in values
        ]
