"""A real `serve` process, on a database of its own of the kind that the tests are using."""

import copy
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2

from tests.support import databases

ROOT = Path(__file__).resolve().parents[2]
PASSWORD = "correct horse battery"


def eventually(read, *, seconds=60):
    """The first true value that `read` gives."""
    deadline = time.monotonic() + seconds
    while not (value := read()):
        assert time.monotonic() < deadline, f"still {value!r} after {seconds} s"
        time.sleep(0.05)
    return value


def free_port():
    """Left in TIME_WAIT, so for a minute it can be asked for by number but is given to nobody."""
    with socket.create_server(("127.0.0.1", 0)) as claim:
        address = claim.getsockname()
        with socket.create_connection(address) as caller:
            claim.accept()[0].close()
            caller.recv(1)
    return address[1]


@dataclass
class Tenant:
    """An organisation with one brain. `tokens` and `emails` are keyed by name, such as "owner"."""

    url: str
    organisation: str
    brain: str
    emails: dict
    tokens: dict
    key: str
    agent_key: str
    approving_key: str
    password: str = PASSWORD

    def http(self, secret=None):
        """An HTTP client that presents this secret, or the plain key."""
        headers = {"Authorization": f"Bearer {secret or self.key}"}
        return httpx2.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False)


class Server:
    def __init__(self, folder, *, empty=False, **environment):
        """Its database is already migrated, unless it is to be `empty`."""
        self.folder = Path(folder)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / "server.log"
        self.program = [sys.executable, str(ROOT / "manage.py")]
        self.process = None
        self._function_caller = None
        self._postgres = None
        self.environment = os.environ | {
            "SIGNALBOX_DATA": str(self.folder / "data"),
            "SIGNALBOX_WEB_PROCESSES": "1",  # each would load its own copy of the larger libraries
            "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "client")]),
        }
        if url := os.environ.get("DATABASE_URL"):
            self._postgres = databases.create_on_postgres(url, empty=empty)
            self.environment["DATABASE_URL"] = self._postgres
        elif not empty:
            databases.copy_migrated_sqlite(self.folder / "data" / "signalbox.sqlite3")
        self.environment |= environment

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        if self._function_caller:
            self._function_caller.kill()
            self._function_caller.communicate()
        if self._postgres:
            databases.drop_on_postgres(self._postgres)

    def start(self, *flags):
        self.process = self.spawn("serve", "--port", str(self.port), *flags)
        eventually(self._is_healthy, seconds=120)
        return self

    def stop(self, how=signal.SIGTERM):
        if self.process and self.process.poll() is None:
            self.process.send_signal(how)
            try:
                self.process.wait(60)
            finally:
                self.process.kill()

    @contextmanager
    def twin(self):
        """Another process for the same database, not yet started, which a test may kill."""
        twin = copy.copy(self)
        twin.process, twin.port = None, free_port()
        twin.url = f"http://127.0.0.1:{twin.port}"
        try:
            yield twin
        finally:
            twin.stop(signal.SIGKILL)

    def spawn(self, *arguments):
        with self.log.open("ab") as log:
            command = [*self.program, *arguments]
            return subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)

    def command(self, *arguments):
        command = [*self.program, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)

    def tenant(self, files=None, variables=None, members=None):
        """A new organisation with an owner and `members` ({name: role}), and a brain of `files`."""
        made = self.call(
            "tests.support.tenants.make_tenant", files=files, variables=variables, members=members
        )
        return Tenant(url=self.url, **made)

    def call(self, function, **arguments):
        """Call a function, by its dotted name, on this server's database. JSON in, JSON out."""
        self._function_caller = self._function_caller or subprocess.Popen(
            [sys.executable, "-m", "tests.support.call_functions"],
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        print(json.dumps([function, arguments]), file=self._function_caller.stdin, flush=True)
        answer = json.loads(self._function_caller.stdout.readline())
        assert "error" not in answer, answer["error"]
        return answer["result"]

    def _is_healthy(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            socket.create_connection(("127.0.0.1", self.port)).close()
        except OSError:
            return False
        return httpx2.get(f"{self.url}/healthz", timeout=60, trust_env=False).is_success
