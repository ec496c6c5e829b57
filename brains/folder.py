"""A brain's folder on disk, read only as far as its manifests ask."""

import io
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from dotenv.parser import parse_stream

from brains.lock import LOCK_PATH
from brains.paths import is_brain_file, is_ignored
from brains.problems import BrokenFile, InvalidBrain, Problem
from core.limits import FILE_CHARACTERS


def oversized() -> BrokenFile:
    return BrokenFile(f"The file is over {FILE_CHARACTERS:,} characters.", "Split it.")


class Folder(Mapping[str, str]):
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def __iter__(self) -> Iterator[str]:
        for directory, folders, names in os.walk(self.root):
            folders[:] = sorted(name for name in folders if not is_ignored(name))
            for name in sorted(names):
                path = Path(directory, name).relative_to(self.root).as_posix()
                if is_brain_file(path) or path == LOCK_PATH:
                    yield path

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, path: object) -> bool:
        return os.path.isfile(self.root / str(path))  # noqa: PTH113  (never raises)

    def __getitem__(self, path: str) -> str:
        if path not in self:
            raise KeyError(path)
        file = (self.root / path).resolve()
        inside = file.is_relative_to(self.root)
        if not inside or (file != self.root / path and not self._is_listable(file)):
            raise BrokenFile(
                "The path is a link to something that is not part of this brain.",
                "Copy the file into the folder.",
            )
        return _read(file)

    def variables(self) -> dict[str, str]:
        """The `.env` beside the manifest, as written: `${NAME}` never reads this machine's."""
        try:
            text = self.get(".env", "")
        except BrokenFile as fault:
            raise InvalidBrain([fault.at(".env")]) from fault
        bindings = list(parse_stream(io.StringIO(text)))
        if lines := [binding.original.line for binding in bindings if binding.error]:
            message, remedy = "This is not a variable.", "Write NAME=value, and close any quote."
            raise InvalidBrain(Problem(".env", line, message, remedy) for line in lines)
        return {binding.key: binding.value or "" for binding in bindings if binding.key}

    def _is_listable(self, file: Path) -> bool:
        return is_brain_file(file.relative_to(self.root).as_posix())


def _read(file: Path) -> str:
    try:
        if file.stat().st_size > 4 * FILE_CHARACTERS:
            raise oversized()
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BrokenFile("The file is not UTF-8.", "Save it as UTF-8.", line) from error
    except OSError as error:
        raise BrokenFile(f"{error.strerror}.", "Make the file readable.") from error
