"""The folder that holds the SQLite file, the generated secret key and the server's address."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path

from platformdirs import user_data_path


def data_folder() -> Path:
    folder = Path(os.environ.get("SIGNALBOX_DATA") or user_data_path("signalbox"))
    folder = folder.expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def generated_secret_key(folder: Path) -> str:
    kept = folder / "secret-key"
    if not kept.exists():
        # Written whole and then linked, so that processes starting together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            with contextlib.suppress(FileExistsError):
                kept.hardlink_to(draft.name)
    return kept.read_text().strip()


def note_served_address(folder: Path, address: str) -> None:
    """For the links that other commands make, when no setting gives them the address."""
    (folder / "address").write_text(address)


def served_address(folder: Path) -> str:
    noted = folder / "address"
    return noted.read_text().strip() if noted.exists() else ""
