"""A PostgreSQL server to stop and start, apart from any that other tests use."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support.server import ROOT


class OwnPostgres:
    def __init__(self, url):
        self.url = url
        with psycopg.connect(url) as database:
            self._data = Path(database.execute("SHOW data_directory").fetchone()[0])

    def control(self, *arguments):
        programs = subprocess.check_output(["pg_config", "--bindir"], text=True).strip()
        subprocess.run(
            [f"{programs}/pg_ctl", "-D", self._data, "--wait", "--log", "log", *arguments],
            cwd=self._data.parent,
            user=self._data.stat().st_uid,
            check=True,
            capture_output=True,
        )


@contextmanager
def throwaway_postgres():
    until_told = ["bash", "-c", 'echo "$DATABASE_URL"; read -r _ || true']
    with subprocess.Popen(
        [ROOT / ".ci/postgres", *until_told], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as keeper:
        yield OwnPostgres(keeper.stdout.readline().decode().strip())
