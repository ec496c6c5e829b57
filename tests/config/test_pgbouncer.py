"""Through a real PgBouncer in session mode, with none of its settings relaxed."""

import os
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.db import connection

from tests.support.prerequisites import missing
from tests.support.server import Server, eventually, free_port
from tests.support.tenants import workflow

PGBOUNCER = Path("/usr/sbin/pgbouncer")
CONFIGURATION = """
[databases]
* = host={database.hostname} port={database.port} user={database.username}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = session
default_pool_size = 40
"""


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def pooled(url):
    database, port = urlsplit(url), free_port()
    with tempfile.NamedTemporaryFile("w", suffix=".ini") as file:
        print(CONFIGURATION.format(database=database, port=port), file=file, flush=True)
        Path(file.name).chmod(0o644)
        user = "nobody" if os.getuid() == 0 else None  # it refuses to run as root
        with subprocess.Popen([PGBOUNCER, file.name], user=user) as pooler:
            try:
                eventually(lambda: is_listening(port))
                yield database._replace(netloc=f"{database.username}@127.0.0.1:{port}").geturl()
            finally:
                pooler.kill()


def idle_timeout():
    with connection.cursor() as cursor:
        cursor.execute("SHOW idle_in_transaction_session_timeout")
        return cursor.fetchone()[0]


@pytest.mark.skipif(connection.vendor != "postgresql", reason="It pools PostgreSQL.")
def test_a_server_and_its_worker_run_through_a_session_pooler(tmp_path):
    if not PGBOUNCER.exists():
        missing("Install pgbouncer.")
    with Server(tmp_path) as server, pooled(server.environment["DATABASE_URL"]) as url:
        server.environment["DATABASE_URL"] = url
        with server.start().tenant(workflow("GO", type="RUNNABLE")).http() as http:
            run = http.post("/workflows/GO/run/async", json={}).json()["runId"]

            eventually(lambda: http.get(f"/runs/{run}").json()["status"] == "Completed")

        assert server.call(f"{__name__}.idle_timeout") == "15s"
        server.stop()
