"""A PostgreSQL of the benchmark's own, with default settings, so every commit is flushed."""

import contextlib
import os
import shutil
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import HOST


@contextlib.contextmanager
def own_postgres(work: Path) -> Iterator[int]:
    """Yield its port. Its data stays in the work folder, so seeding need not be repeated."""
    programs = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
    owner = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    data = work / "postgres"

    def run(program: str, *arguments: str) -> None:
        command = [str(programs / program), "-D", str(data), *arguments]
        subprocess.run(command, user=owner, cwd=data, stdout=subprocess.DEVNULL, check=True)

    if not (data / "PG_VERSION").exists():
        data.mkdir(parents=True, exist_ok=True)
        if owner:
            shutil.chown(data, owner)
        run("initdb", "--username", "postgres", "--auth", "trust", "--encoding", "UTF8")
    port = free_port()
    options = f"-h {HOST} -p {port} -c unix_socket_directories=''"
    run("pg_ctl", "start", "--wait", "--log", "log", "--options", options)
    try:
        yield port
    finally:
        run("pg_ctl", "stop", "--mode", "fast", "--timeout", "600")


def free_port() -> int:
    with socket.create_server((HOST, 0)) as claim:
        return int(claim.getsockname()[1])
