"""The key to a backup's secrets. It lies beside the archive, so the two can be kept apart."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


def key_file_of(archive: Path) -> Path:
    return archive.with_name(f"{archive.name}.key")


def keys_beside(archive: Path) -> list[str]:
    """One, unless a backup was interrupted while it replaced an archive with another key."""
    try:
        return key_file_of(archive).read_text(errors="replace").splitlines()
    except FileNotFoundError:
        return []


def keep_beside(archive: Path, keys: list[str]) -> None:
    if not keys:
        key_file_of(archive).unlink(missing_ok=True)
        return
    with written_whole(key_file_of(archive)) as file:
        file.write("".join(f"{key}\n" for key in dict.fromkeys(keys)).encode())


@contextmanager
def written_whole(path: Path) -> Iterator[IO[bytes]]:
    """The file appears whole or not at all, readable by its owner alone."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder:
        draft = Path(folder) / "draft"
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
