"""The refusals that operations raise and every interface shows."""

from collections.abc import Iterable
from typing import ClassVar


class SignalboxError(Exception):
    """A refusal whose message is written for the person or model that asked."""

    status: ClassVar[int] = 400

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


class Invalid(SignalboxError):
    """Bad input. Each interface spells `field` its own way, so it stays out of the message."""

    def __init__(self, message: str, *, field: str = "") -> None:
        super().__init__(message)
        self.field = field

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


class Unauthenticated(SignalboxError):
    status = 401


class Forbidden(SignalboxError):
    status = 403


class NotFound(SignalboxError):
    status = 404


class Conflict(SignalboxError):
    status = 409


class TooLarge(SignalboxError):
    status = 413


class Throttled(SignalboxError):
    status = 429


class Busy(SignalboxError):
    status = 503


def not_one_of(choices: Iterable[str], *, field: str) -> Invalid:
    return Invalid(f"Use one of: {', '.join(choices)}.", field=field)
