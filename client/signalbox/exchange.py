"""A conversation with the server, written once for blocking and async callers alike.

An exchange is a generator. It yields each `Call` and is sent the JSON answer, or has the error
raised in it. Only `signalbox.transport` touches the network.
"""

from collections.abc import Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar
from urllib.parse import quote

from signalbox.errors import SignalboxError

T = TypeVar("T")
Document: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    body: Mapping[str, Any] | None = None
    query: Mapping[str, Any] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    delay: float = 0
    """Seconds to wait before sending."""
    held_for: float = 0
    """Seconds for which the server may keep the call open on purpose."""
    patience: float | None = None
    """Seconds for which to keep trying, where that differs from the client's setting."""


Exchange: TypeAlias = Generator[Call, Any, T]


def path_of(*segments: str) -> str:
    """Join segments so that no id, whatever it holds, can point the call somewhere else."""
    for segment in segments:
        if segment in {"", ".", ".."} or "/" in segment or not segment.isprintable():
            raise SignalboxError(f"{segment!r} is not an id.")
    return "".join(f"/{quote(segment, safe='')}" for segment in segments)


def given(**fields: Any) -> Document:
    """The fields that have a value. Zero, false and empty are values."""
    return {name: value for name, value in fields.items() if value is not None}
