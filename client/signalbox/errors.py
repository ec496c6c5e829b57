"""What can go wrong between a caller and the server."""


class SignalboxError(Exception):
    """The base of every error that this package raises."""


class Refused(SignalboxError):
    """The server understood the call and said no. Sending it again would not help."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status = status
        self.message = message

    def __str__(self) -> str:
        return f"{self.status} {self.message}"


class Unavailable(SignalboxError):
    """The server gave no usable answer. The call may or may not have taken effect."""


class Altered(SignalboxError, ValueError):
    """What would have run is not what was approved, so it did not run."""
