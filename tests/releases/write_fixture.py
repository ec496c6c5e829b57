"""Writes what a release leaves behind, which every later release must be able to open.

    python -m tests.releases.write_fixture [CHECKOUT]
    .ci/postgres python -m tests.releases.write_fixture [CHECKOUT]

CHECKOUT is that of the release, with its own `.venv`, and by default this one. Each archive holds
the data folder, a backup, what the server answered and, for PostgreSQL, a dump.
"""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
import tomllib
from datetime import UTC, datetime
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from django.db import connection  # noqa: E402

from tests.releases.history import History, set_up  # noqa: E402
from tests.releases.instance import FOLDER, agent, put_clock_back  # noqa: E402
from tests.support.loopback import OutsideService  # noqa: E402
from tests.support.main_job import output_of  # noqa: E402
from tests.support.scripted_model import ScriptedModel  # noqa: E402
from tests.support.server import ROOT, Server  # noqa: E402

# So long ago that a test which depends on today's date fails from the first.
LONG_AGO = datetime(2021, 6, 1, 12, tzinfo=UTC).timestamp()


def live_through_the_history(server, service):
    began = time.time()
    with History(server, set_up(server), service) as history:
        server.start()
        history.with_a_worker(LONG_AGO)
        server.stop()
        server.start("--no-worker")
        history.without_a_worker()
        answers = {question: history.answer(question) for question in history.questions()}
        output_of(server, "backup", server.folder / "backup.zip")
        server.stop()
    at = LONG_AGO + time.time() - began + 1
    return {"at": at, "secrets": history.secrets, "names": history.names, "answers": answers}


def write_fixture(checkout):
    version = tomllib.loads((checkout / "pyproject.toml").read_text())["project"]["version"]
    fixture = FOLDER / f"{version}-{connection.vendor}.tar.xz"
    with (
        tempfile.TemporaryDirectory() as folder,
        ScriptedModel(agent) as model,
        OutsideService() as service,
        Server(folder, empty=True, **model.variables, PYTHONPATH=str(checkout)) as server,
    ):
        put_clock_back(server, to=LONG_AGO, python=str(checkout / ".venv/bin/python"))
        record = live_through_the_history(server, service)
        (server.folder / "record.json").write_text(json.dumps(record, indent=1))
        kept = ["data", "backup.zip", "record.json"]
        if url := server.environment.get("DATABASE_URL"):
            dump = ["pg_dump", "--no-owner", "--file", server.folder / "dump.sql", url]
            subprocess.run(dump, check=True)
            kept.append("dump.sql")
        with tarfile.open(fixture, "w:xz") as archive:
            for name in kept:
                archive.add(server.folder / name, name)
    return fixture


if __name__ == "__main__":
    print(write_fixture(Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT))
