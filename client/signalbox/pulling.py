"""Writing a live brain to a folder without losing what was edited there."""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from signalbox.errors import SignalboxError
from signalbox.folders import LOCK, is_brain_file


@dataclass
class Pulled:
    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    """Edited here, and not on the server since the last pull."""
    conflicting: list[str] = field(default_factory=list)
    """Edited here, and perhaps on the server too. These are kept as well."""


def write_folder(
    folder: Path,
    files: Mapping[str, str],
    history: Mapping[str, Collection[str]],
    *,
    force: bool,
) -> Pulled:
    """`history` has the digest of each version on the server. Those texts are safe to replace."""
    root = folder.resolve()
    targets = {name: _target(root, name) for name in {*files, *history, LOCK}}
    last_pulled, lock, pulled = _read_lock(targets[LOCK]), {}, Pulled()
    for name in sorted(files.keys() - {LOCK}):
        target = targets[name]
        live = lock[name] = _digest(files[name])
        local = _digest_at(target)
        if local == live:
            pulled.unchanged.append(name)
        elif local and not force and last_pulled.get(name) == live:
            pulled.kept.append(name)
        elif local and not force and local not in history.get(name, ()):
            pulled.conflicting.append(name)
            # The lock must not claim that this folder has seen the server's text.
            lock[name] = last_pulled.get(name, _digest(""))
        else:
            _write(target, files[name])
            pulled.written.append(name)
    for name in sorted(history.keys() - files.keys()):
        if _digest_at(targets[name]) in history[name]:
            targets[name].unlink()
            pulled.removed.append(name)
    _write(targets[LOCK], json.dumps(lock, indent=2, ensure_ascii=False) + "\n")
    return pulled


def _target(root: Path, name: str) -> Path:
    if name.isprintable() and is_brain_file(root, root / name):
        return root / name
    raise SignalboxError(f"{name!r} is not a brain file inside {root}. Nothing was written.")


def _read_lock(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _digest_at(path: Path) -> str | None:
    """As the server would store it: without a byte order mark, and with plain line ends."""
    return _digest(path.read_text("utf-8-sig", "replace")) if path.exists() else None


def _write(target: Path, text: str) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(text.encode())
