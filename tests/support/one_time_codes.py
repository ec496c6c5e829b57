import time

from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value


def code_for(secret, periods_ahead=0):
    """What an authenticator app would show."""
    return format_hotp_value(hotp_value(secret, int(time.time()) // 30 + periods_ahead))
