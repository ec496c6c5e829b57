"""Writes this release's small database, which every later release must be able to open.

python -m tests.releases.write_fixture
"""

import gzip
import os
import sqlite3
import tempfile
import time
import tomllib
from contextlib import closing
from pathlib import Path

import django

os.environ.pop("DATABASE_URL", None)
os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from tests.releases.test_upgrading import SECRET_KEY  # noqa: E402
from tests.support.main_job import client_of, do_the_main_job  # noqa: E402
from tests.support.scripted_model import ScriptedModel  # noqa: E402
from tests.support.server import ROOT, Server  # noqa: E402


def leave_some_things_waiting(http):
    entry = http.post("/inbox", json={"title": "Slow reply", "body": "Be quicker."}).json()
    http.post(f"/inbox/{entry['id']}/tasks", json={"workflowCode": "FIX"}).raise_for_status()
    refund = {"key": "refund-1", "title": "Refund order 1", "tool": "refund"}
    http.post("/waitpoints", json=refund | {"arguments": {"amount": 10}}).raise_for_status()
    span = {"traceId": "ab" * 16, "spanId": "cd" * 8, "name": "invoke_agent triage"}
    span |= {"startTimeUnixNano": str(time.time_ns()), "endTimeUnixNano": str(time.time_ns())}
    span["attributes"] = [
        {"key": "gen_ai.operation.name", "value": {"stringValue": "invoke_agent"}}
    ]
    export = {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}
    http.post("/v1/traces", json=export).raise_for_status()


def main():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    with tempfile.TemporaryDirectory() as folder, ScriptedModel() as model:
        with Server(folder, SIGNALBOX_SECRET_KEY=SECRET_KEY) as server:
            _, key = do_the_main_job(server.start(), model)
            leave_some_things_waiting(client_of(server, key))
        with closing(sqlite3.connect(Path(folder, "data", "signalbox.sqlite3"))) as database:
            database.execute("VACUUM INTO ?", [f"{folder}/compact"])
        fixture = Path(__file__).with_name(f"{version}.sqlite3.gz")
        fixture.write_bytes(gzip.compress(Path(folder, "compact").read_bytes(), mtime=0))
    print(fixture)


if __name__ == "__main__":
    main()
