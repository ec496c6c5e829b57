"""The two names of a record: a UUID for programs, a short reference for people and models."""

import re
import secrets
import string
from uuid import UUID

from uuid_utils.compat import uuid7

REFERENCE_LENGTH = 8
_ALPHABET = string.ascii_lowercase + string.digits
_REFERENCE = re.compile(r"[a-z0-9]{8}")
_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)


def new_id() -> UUID:
    """Ids rise with time, which keeps inserts at the warm end of each index."""
    return uuid7()


def new_reference() -> str:
    number = secrets.randbits(64)
    letters = []
    for _ in range(REFERENCE_LENGTH):
        number, digit = divmod(number, len(_ALPHABET))
        letters.append(_ALPHABET[digit])
    return "".join(letters)


def is_reference(text: str) -> bool:
    return _REFERENCE.fullmatch(text) is not None


def is_uuid(text: str) -> bool:
    return _UUID.fullmatch(text) is not None
