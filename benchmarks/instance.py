"""A Signalbox that is run as its operators run it, through `signalbox-server`."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.processes import Process

ROOT = Path(__file__).resolve().parent.parent
_PROGRAM = [sys.executable, str(ROOT / "manage.py")]
BRAIN = Path(__file__).resolve().parent / "brain"
ORGANISATION = "bench"
OWNER = "owner@bench.example"


@dataclass(frozen=True)
class Secrets:
    key: str
    token: str


@dataclass(frozen=True)
class Instance:
    home: Path
    # None is the embedded SQLite database.
    database_url: str | None

    @property
    def environment(self) -> dict[str, str]:
        database = {"DATABASE_URL": self.database_url} if self.database_url else {}
        return {"SIGNALBOX_DATA": str(self.home / "data"), **database}

    def start(self, *arguments: str, **variables: str) -> Process:
        return Process([*_PROGRAM, *arguments], self.environment | variables, self.home)

    def command(self, *arguments: str) -> str:
        output = subprocess.check_output([*_PROGRAM, *arguments], env=self.environment, text=True)
        return output.strip()

    def open_brain(self, slug: str = "main") -> Secrets:
        """An owner, and a brain whose model workflow calls the server's OPENAI_BASE_URL."""
        where = ("--org", ORGANISATION, "--brain", slug)
        token = self.command("adduser", OWNER, "--org", ORGANISATION, "--role", "owner")
        self.command("deploy", str(BRAIN), *where)
        return Secrets(key=self.command("addkey", *where), token=token)
