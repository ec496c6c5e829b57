"""Making and recognising bearer secrets."""

import hashlib
import secrets
from typing import NamedTuple

KEY_PREFIX = "sbk_"
TOKEN_PREFIX = "sbp_"
INVITATION_PREFIX = "sbi_"


class NewSecret(NamedTuple):
    text: str
    digest: str
    hint: str


def new_secret(prefix: str) -> NewSecret:
    text = prefix + secrets.token_urlsafe(32)
    return NewSecret(text, digest_of(text), text[: len(prefix) + 4])


def digest_of(secret: str) -> str:
    """A fast hash is enough, because each secret is 256 random bits."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
