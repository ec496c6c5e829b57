"""Reading a brain's folder, to send it to a server."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from dotenv.parser import parse_stream

from signalbox.errors import SignalboxError

MANIFEST = "brain-compose.yml"
LOCK = "signalbox.lock"
SUFFIXES = {".md", ".yml", ".yaml"}
LARGEST_BYTES = 4_000_000


@dataclass
class BrainFolder:
    variables: dict[str, str] = field(repr=False)
    files: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    """Why each of these paths is not sent. That matters only if a manifest lists one."""


def read_folder(folder: Path) -> BrainFolder:
    root = folder.resolve()
    if not (root / MANIFEST).is_file():
        raise SignalboxError(f"{folder} is not a brain: it has no {MANIFEST}.")
    found = BrainFolder(_read_variables(root / ".env"))
    for path in _candidates(root):
        name = path.relative_to(root).as_posix()
        try:
            if not is_brain_file(root, path):
                found.left_out[name] = "it is a link to something that is not part of the brain"
            elif path.stat().st_size > LARGEST_BYTES:
                found.left_out[name] = "it is too large"
            else:
                found.files[name] = path.read_text(encoding="utf-8-sig")
        except UnicodeError:
            found.left_out[name] = "it is not UTF-8 text"
        except OSError as error:
            found.left_out[name] = str(error.strerror)
    return found


def is_brain_file(root: Path, path: Path) -> bool:
    """Whether the path, with links followed, is one that a brain may hold: never `.env`."""
    target = path.resolve()
    return target.is_relative_to(root) and _is_listable(target.relative_to(root))


def _is_listable(path: PurePath) -> bool:
    is_right_kind = path.suffix.lower() in SUFFIXES or path == PurePath(LOCK)
    return is_right_kind and all(map(_is_ordinary, path.parts))


def _is_ordinary(name: str) -> bool:
    return not name.startswith(".") and name != "node_modules" and name.isprintable()


def _candidates(root: Path) -> Iterator[Path]:
    for directory, subfolders, names in os.walk(root):
        subfolders[:] = sorted(filter(_is_ordinary, subfolders))
        paths = (Path(directory, name) for name in sorted(names))
        yield from (p for p in paths if _is_listable(p.relative_to(root)) and p.is_file())


def _read_variables(path: Path) -> dict[str, str]:
    """As written: expanding `${NAME}` would copy this machine's own secrets into the brain."""
    if not path.is_file():
        return {}
    try:
        with path.open(encoding="utf-8-sig") as stream:
            lines = list(parse_stream(stream))
    except UnicodeError as error:
        raise SignalboxError(f"{path} is not UTF-8 text.") from error
    if broken := next((line for line in lines if line.error), None):
        raise SignalboxError(f"{path}:{broken.original.line}: Write this line as NAME=value.")
    return {line.key: line.value or "" for line in lines if line.key}
