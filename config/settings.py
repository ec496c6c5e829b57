"""One set of settings, fit for production. The environment supplies what differs."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ

from config.data_folder import data_folder, generated_secret_key
from config.environment import host_names, setting, whole_number
from config.logs import logging_at
from config.rest import REST_FRAMEWORK, SPECTACULAR_SETTINGS  # noqa: F401
from config.signin import *  # noqa: F403
from core import limits

django_stubs_ext.monkeypatch()
env = environ.Env()

# A wheel carries the templates, static files and examples inside this package.
_PACKAGED = Path(__file__).resolve().parent / "assets"
ASSETS = _PACKAGED if _PACKAGED.exists() else _PACKAGED.parent.parent

DATA_FOLDER = data_folder()
SECRET_KEY = setting("SIGNALBOX_SECRET_KEY") or generated_secret_key(DATA_FOLDER)
PRIVATE_HOSTS = host_names("SIGNALBOX_PRIVATE_HOSTS")
INTERNAL_HOSTS = host_names(
    "SIGNALBOX_INTERNAL_HOSTS",
    pattern=r"[\w., -]+",
    expected="host names with no port, such as web,signalbox.internal",
)
RATE_LIMIT = whole_number("SIGNALBOX_RATE_LIMIT", limits.REQUESTS_PER_SECOND, of="requests")
WEB_PROCESSES = whole_number("SIGNALBOX_WEB_PROCESSES", 0, of="processes")
WORKER_TIMEOUT_SECONDS = whole_number("SIGNALBOX_WORKER_TIMEOUT", 15, of="seconds")
METRICS_TOKEN = setting("SIGNALBOX_METRICS_TOKEN")
TRANSCRIPT_DAYS = whole_number("SIGNALBOX_TRANSCRIPT_DAYS", 0, of="days")

PUBLIC_URL = setting(
    "SIGNALBOX_PUBLIC_URL",
    "http://127.0.0.1:8000",
    pattern=r"https?://[^\s/?#@]+/?",
    expected="an address with no path, such as https://signalbox.example.com",
).rstrip("/")
_public = urlsplit(PUBLIC_URL)
ALLOWED_HOSTS = [_public.hostname, "localhost", "127.0.0.1", "[::1]", *INTERNAL_HOSTS]
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
if _public.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$"]  # asked for from behind the proxy
    # Joining the browsers' preload list binds a whole domain, so it is for its owner to choose.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]

# smtp+tls://user:password@host:587, or smtp+ssl:// for port 465.
CAN_SEND_EMAIL = bool(env.str("EMAIL_URL", ""))
if CAN_SEND_EMAIL:
    globals().update(env.email_url("EMAIL_URL"))
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", "") or f"Signalbox <signalbox@{_public.hostname}>"
EMAIL_TIMEOUT = 20

_database: dict[str, Any]
if setting(
    "DATABASE_URL", pattern="postgres(ql)?://.+", expected="postgres://…, or unset for SQLite"
):
    _database = env.db_url("DATABASE_URL")
    _database["OPTIONS"] = {
        "connect_timeout": "10",
        # Notice in half a minute, not two hours, that a database host has vanished.
        "keepalives_idle": "15",
        "keepalives_interval": "5",
        "keepalives_count": "3",
    } | _database.get("OPTIONS", {})
    _database["ENGINE"] = "config.postgresql"
    # A frozen process must not keep its row locks from the worker that takes over.
    if "idle_in_transaction_session_timeout" not in _database["OPTIONS"].get("options", ""):
        _database["IDLE_IN_TRANSACTION_TIMEOUT"] = "15s"
else:
    _database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_FOLDER / "signalbox.sqlite3",
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }
DATABASES = {"default": _database | {"CONN_MAX_AGE": None}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "config",
    "accounts",
    "workflows",
    "inbox",
    "grading",
    "traces",
    "feed",
    "approvals",
    "search",
    "worker",
    "api",
    "console",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "unfold.apps.BasicAppConfig",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "console.security.content_security_policy",
    "django.middleware.common.CommonMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "config.outages.DatabaseOutages",
]
if INTERNAL_HOSTS and _public.scheme == "https":
    MIDDLEWARE.insert(0, "config.internal_hosts.SpareFromRedirect")

ROOT_URLCONF = "config.urls"
CSRF_FAILURE_VIEW = "console.errors.stale_form"
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.BODY_BYTES

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

LANGUAGE_CODE = "en-gb"
TIME_ZONE = "UTC"
USE_I18N = False
USE_TZ = True

LOGGING = logging_at(
    setting(
        "SIGNALBOX_LOG_LEVEL",
        "INFO",
        pattern="DEBUG|INFO|WARNING|ERROR",
        expected="DEBUG, INFO, WARNING or ERROR",
    )
)
