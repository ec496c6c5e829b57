"""Webhooks signed as Standard Webhooks describes, so receivers can use that project's libraries."""

import base64
import hmac
import json
import secrets
import time
from typing import Any

from core.outbound import Call

SECRET_PREFIX = "whsec_"
TIMEOUT_SECONDS = 20


def new_signing_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def signed_call(url: str, *, secret: str, message_id: str, event: Any) -> Call:
    """`message_id` is the same on every attempt, so that a receiver can drop repeats."""
    body = json.dumps(event)
    timestamp = str(int(time.time()))
    key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
    signature = hmac.digest(key, f"{message_id}.{timestamp}.{body}".encode(), "sha256")
    headers = {
        "Content-Type": "application/json",
        "Webhook-Id": message_id,
        "Webhook-Timestamp": timestamp,
        "Webhook-Signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    return Call("POST", url, headers, body.encode(), timeout=TIMEOUT_SECONDS)
