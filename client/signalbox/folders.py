"""A brain as a folder: read for a deploy, written by a pull."""

import hashlib
import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath

from dotenv import dotenv_values

from signalbox.errors import SignalboxError

MANIFEST = "brain-compose.yml"
SUFFIXES = {".md", ".markdown", ".yml", ".yaml"}


@dataclass(frozen=True)
class BrainFolder:
    files: dict[str, str]
    variables: dict[str, str] = field(repr=False)
    left_out: dict[str, str]
    """Why each of these paths could not be read. That matters only if a manifest lists one."""


@dataclass(frozen=True)
class LiveFile:
    path: str
    text: str
    digests: Collection[str]
    """The SHA-256 of each version of the file that the server keeps."""


@dataclass
class Pulled:
    written: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)


def read_folder(folder: Path) -> BrainFolder:
    root = folder.resolve()
    if not (root / MANIFEST).is_file():
        raise SignalboxError(f"{folder} is not a brain: it has no {MANIFEST}.")
    files, left_out = {}, {}
    for path in _candidates(root):
        name = path.relative_to(root).as_posix()
        try:
            if path.resolve().is_relative_to(root):
                files[name] = path.read_bytes().decode()
            else:
                left_out[name] = "it is a link to outside the folder"
        except UnicodeError:
            left_out[name] = "it is not UTF-8 text"
        except OSError as error:
            left_out[name] = str(error.strerror)
    return BrainFolder(files, _read_variables(root / ".env"), left_out)


def write_folder(folder: Path, files: Sequence[LiveFile], *, force: bool) -> Pulled:
    """Write the files, but keep any local text that the server has never seen."""
    root = folder.resolve()
    targets = [_inside(root, file.path) for file in files]
    pulled = Pulled()
    for file, target in zip(files, targets, strict=True):
        live = file.text.encode()
        local = target.read_bytes() if target.exists() else None
        if local == live:
            pulled.unchanged.append(file.path)
        elif local is None or force or hashlib.sha256(local).hexdigest() in file.digests:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(live)
            pulled.written.append(file.path)
        else:
            pulled.kept.append(file.path)
    return pulled


def _candidates(root: Path) -> Iterator[Path]:
    for directory, subfolders, names in os.walk(root):
        subfolders[:] = sorted(filter(_is_ordinary, subfolders))
        paths = (Path(directory, name) for name in sorted(filter(_is_ordinary, names)))
        yield from (path for path in paths if path.suffix.lower() in SUFFIXES and path.is_file())


def _is_ordinary(name: str) -> bool:
    return not name.startswith(".") and name != "node_modules"


def _read_variables(path: Path) -> dict[str, str]:
    try:
        # Interpolation would copy this machine's own secrets into the brain.
        values = dotenv_values(path, interpolate=False, encoding="utf-8-sig")
    except UnicodeError as error:
        raise SignalboxError(f"{path} is not UTF-8 text.") from error
    return {name: value for name, value in values.items() if value is not None}


def _inside(root: Path, name: str) -> Path:
    """Where a path from the server goes. It can't name `.env`, `.git` or anything outside."""
    path = PurePosixPath(name)
    if (
        name.isprintable()
        and "\\" not in name
        and not PureWindowsPath(name).anchor
        and path.suffix.lower() in SUFFIXES
        and all(map(_is_ordinary, path.parts))
        and (target := (root / path).resolve()).is_relative_to(root)
    ):
        return target
    raise SignalboxError(f"{name!r} is not a brain file inside {root}. Nothing was written.")
