"""Encryption at rest, under a key derived from the server's secret key."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.utils.crypto import salted_hmac

from core.errors import Conflict


def encrypt(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def decrypt(token: str) -> str:
    try:
        return _cipher().decrypt(token).decode()
    except InvalidToken:
        raise Conflict(
            "A stored secret was encrypted under another secret key. "
            "Give every server and worker the same SIGNALBOX_SECRET_KEY."
        ) from None


def _cipher() -> Fernet:
    key = salted_hmac("signalbox.encryption", "", settings.SECRET_KEY, algorithm="sha256")
    return Fernet(base64.urlsafe_b64encode(key.digest()))
