"""The servers that a benchmark starts."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil


class Process:
    """A child process and its descendants, given only the environment passed in."""

    def __init__(self, command: Sequence[str], env: Mapping[str, str], home: Path) -> None:
        home.mkdir(parents=True, exist_ok=True)
        self.log = home / "output.log"
        base = {
            "HOME": str(home),
            "PATH": f"{Path(command[0]).parent}{os.pathsep}{os.defpath}",
            "LANG": "C.UTF-8",
            "DO_NOT_TRACK": "1",
        }
        self.began = time.perf_counter()
        with self.log.open("ab") as log:
            self._child = subprocess.Popen(
                command,
                env=base | dict(env),
                cwd=home,
                start_new_session=True,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def alive(self) -> bool:
        return self._child.poll() is None

    def tree(self) -> list[psutil.Process]:
        root = psutil.Process(self._child.pid)
        return [root, *root.children(recursive=True)]

    def cpu_seconds(self) -> float:
        total = 0.0
        for member in self.tree():
            with contextlib.suppress(psutil.NoSuchProcess):
                total += sum(member.cpu_times()[:2])
        return total

    def wait_idle(self, seconds: float) -> None:
        """Wait, for `seconds` at most, for two seconds in which under a tenth of a core is used."""
        for _ in range(int(seconds / 2)):
            before = self.cpu_seconds()
            time.sleep(2)
            if abs(self.cpu_seconds() - before) < 0.2:
                return

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        if not self.alive():
            return
        members = self.tree()
        for member in members:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.send_signal(how)
        for member in psutil.wait_procs(members, timeout=4)[1]:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
        self._child.wait()
