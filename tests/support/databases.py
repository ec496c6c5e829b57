"""Databases for tests. Each process migrates one, and the rest are copies of it."""

import atexit
import functools
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

_MIGRATE = """
import gc; gc.disable()
import django; django.setup()
from config.migrating import migrate_if_needed; migrate_if_needed()
from django.db import connection; connection.close()
"""


def copy_migrated_sqlite(file):
    file.parent.mkdir(mode=0o700, exist_ok=True)
    shutil.copy(_sqlite_template(), file)


def create_on_postgres(server_url, *, empty):
    """Returns the new database's URL."""
    name = f"signalbox_{secrets.token_hex(6)}"
    template = "template1" if empty else _name_in(_postgres_template(server_url))
    _administer(server_url, f"CREATE DATABASE {name} TEMPLATE {template}")
    return urlsplit(server_url)._replace(path=f"/{name}").geturl()


def drop_on_postgres(url):
    _administer(url, f"DROP DATABASE {_name_in(url)} WITH (FORCE)")


@functools.cache
def _sqlite_template():
    return _migrate(database_url="") / "signalbox.sqlite3"


@functools.cache
def _postgres_template(server_url):
    url = create_on_postgres(server_url, empty=True)

    @atexit.register
    def drop():
        with suppress(psycopg.OperationalError):  # a test's own PostgreSQL has gone by now
            drop_on_postgres(url)

    _migrate(url)
    return url


def _migrate(database_url):
    folder = tempfile.mkdtemp(prefix="signalbox-template-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "config.settings",
        "SIGNALBOX_DATA": folder,
        "DATABASE_URL": database_url,
    }
    root = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-c", _MIGRATE], env=environment, cwd=root, check=True)
    return Path(folder)


def _name_in(url):
    return urlsplit(url).path.removeprefix("/")


def _administer(url, statement):
    url = urlsplit(url)._replace(path="/postgres").geturl()
    with psycopg.connect(url, autocommit=True) as database:
        database.execute(statement)
