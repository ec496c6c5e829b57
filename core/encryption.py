"""Encryption at rest, under a key derived from the server's secret key."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.utils.crypto import salted_hmac

from core.errors import Conflict


def encrypt(text: str) -> str:
    return _cipher(settings.SECRET_KEY).encrypt(text.encode()).decode()


def decrypt(token: str) -> str:
    try:
        return _cipher(settings.SECRET_KEY).decrypt(token).decode()
    except InvalidToken:
        raise Conflict(
            "A stored secret was encrypted under another secret key. "
            "Give every server and worker the same SIGNALBOX_SECRET_KEY."
        ) from None


def is_encrypted_under(secret_key: str, token: str) -> bool:
    try:
        _cipher(secret_key).decrypt(token)
    except InvalidToken:
        return False
    return True


def reencrypt(token: str, old_secret_key: str) -> str:
    return encrypt(_cipher(old_secret_key).decrypt(token).decode())


def _cipher(secret_key: str) -> Fernet:
    key = salted_hmac("signalbox.encryption", "", secret_key, algorithm="sha256")
    return Fernet(base64.urlsafe_b64encode(key.digest()))
