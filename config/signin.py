"""The settings of django-allauth: email and password, an optional second factor, no sign-up."""

import environ

AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
LOGIN_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = "console:home"
PASSWORD_RESET_TIMEOUT = 60 * 60

ACCOUNT_ADAPTER = "console.signin.adapters.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_SESSION_REMEMBER = True
# People join by invitation, on servers that may have no way to send mail.
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Signalbox] "

MFA_ADAPTER = "console.signin.adapters.SecondFactorAdapter"
MFA_SUPPORTED_TYPES = ["totp", "recovery_codes"]
MFA_ALLOW_UNVERIFIED_EMAIL = True
MFA_TOTP_ISSUER = "Signalbox"
MFA_TOTP_TOLERANCE = 1

# Behind a proxy every visitor has the proxy's address, and so would share one rate limit.
ALLAUTH_TRUSTED_PROXY_COUNT = environ.Env().int("SIGNALBOX_PROXY_COUNT", 0)

# It holds sign-in attempts and MCP cancellations. In the database, every process sees the same.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "console_rate_limits",
        # Past this size Django drops live entries, which would forgive failed attempts.
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}
