"""The instances that are measured, one for each database and size."""

import contextlib
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import psycopg

from benchmarks.instance import ROOT, Instance
from benchmarks.postgres import free_port
from benchmarks.timing import HOST, Client, Figures, wait_until


@dataclass
class Site:
    work: Path
    database: str
    size: int
    pg_port: int
    # Draws the shape of its history.
    shape_seed: int

    @property
    def name(self) -> str:
        return f"scale_{self.database}_{self.size}"

    @property
    def label(self) -> Figures:
        return {"database": self.database, "size": self.size}

    @property
    def instance(self) -> Instance:
        url = self._url(self.name) if self.database == "postgresql" else None
        return Instance(self.work / "homes" / self.name, url)

    @cached_property
    def names(self) -> dict[str, str]:
        """Secrets, cursors and references, as seeding left them."""
        return dict(json.loads((self.instance.home / "names.json").read_text()))

    def seed(self) -> Figures:
        instance = self.instance
        shutil.rmtree(instance.home, ignore_errors=True)
        if instance.database_url:
            with psycopg.connect(self._url("postgres"), autocommit=True) as server:
                server.execute(f"DROP DATABASE IF EXISTS {self.name}".encode())
                server.execute(f"CREATE DATABASE {self.name}".encode())
        names = vars(instance.open_brain())
        if self.size:
            program = [sys.executable, "-m", "benchmarks.scale.seeding", str(self.size)]
            program.append(str(self.shape_seed))
            environment = instance.environment | {"DJANGO_SETTINGS_MODULE": "config.settings"}
            names = names | json.loads(subprocess.check_output(program, env=environment, cwd=ROOT))
        (instance.home / "names.json").write_text(json.dumps(names))
        return self.label | {
            "measure": "bulk",
            "work": "index",
            "per_s": names.get("indexed_per_s"),
        }

    @contextlib.contextmanager
    def serving(self, *flags: str, **variables: str) -> Iterator[int]:
        """Yield the server's port, once it has settled."""
        port = free_port()
        server = self.instance.start("serve", "--port", str(port), *flags, **variables)

        def answers() -> bool:
            if not server.alive():
                raise RuntimeError(f"The server exited; see {server.log}")
            with contextlib.suppress(OSError), contextlib.closing(Client(port)) as client:
                return bool(client.get("/healthz"))
            return False

        try:
            wait_until(answers, seconds=120)
            server.wait_idle(10)
            yield port
        finally:
            server.stop()

    def _url(self, database: str) -> str:
        return f"postgresql://postgres@{HOST}:{self.pg_port}/{database}"
