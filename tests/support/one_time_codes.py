import base64
import hmac
import time


def code_for(secret, periods_ahead=0):
    """What an authenticator app would show, by RFC 6238."""
    period = int(time.time()) // 30 + periods_ahead
    digest = hmac.digest(base64.b32decode(secret), period.to_bytes(8), "sha1")
    start = digest[-1] & 0xF
    return f"{(int.from_bytes(digest[start : start + 4]) & 0x7FFFFFFF) % 10**6:06}"
