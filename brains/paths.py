"""Paths inside a brain: relative, with forward slashes, and never leaving its folder."""

import posixpath
import re

from brains.problems import BrokenFile

LONGEST_PATH = 400
SUFFIXES = (".md", ".yml", ".yaml")


def resolve(listed: str, *, beside: str = "") -> str:
    """The path of a file that is listed in the manifest at `beside`."""
    listed = listed.strip().replace("\\", "/")
    path = posixpath.normpath(posixpath.join(posixpath.dirname(beside), listed))
    if path.startswith("/") or path.split("/")[0] == ".." or re.match(r"[A-Za-z]:", listed):
        raise BrokenFile(f"'{listed}' is outside the brain's folder.", "Move the file inside it.")
    if len(path) > LONGEST_PATH or not path.isprintable() or not is_brain_file(path):
        raise BrokenFile(
            f"{listed[:LONGEST_PATH]!r} cannot be one of a brain's files.",
            f"Name a {', '.join(SUFFIXES)} file that is not hidden, "
            f"in at most {LONGEST_PATH} characters.",
        )
    return path


def relative(path: str, *, beside: str) -> str:
    """How the manifest at `beside` would list this path."""
    return posixpath.relpath(f"/{path}", f"/{posixpath.dirname(beside)}")


def is_brain_file(path: str) -> bool:
    return path.lower().endswith(SUFFIXES) and not any(map(is_ignored, path.split("/")))


def is_ignored(name: str) -> bool:
    return name.startswith(".") or name == "node_modules"
