"""Logs as one JSON object a line on standard error, with secrets taken out."""

import json
import logging
import os
import re
from datetime import UTC, datetime
from typing import Any

from accounts.secrets import INVITATION_PREFIX, KEY_PREFIX, TOKEN_PREFIX

HIDDEN = "[hidden]"

_SECRET_SETTING = re.compile(r"KEY|TOKEN|SECRET|PASSWORD")
_SHORTEST_SECRET = 8
_OWN_PACKAGES = (
    "accounts",
    "api",
    "approvals",
    "brains",
    "config",
    "console",
    "core",
    "demo",
    "engine",
    "feed",
    "grading",
    "inbox",
    "runner",
    "search",
    "traces",
    "worker",
    "workflows",
)
_SECRET_SHAPES = re.compile(
    rf"""
      (?:{KEY_PREFIX}|{TOKEN_PREFIX}|{INVITATION_PREFIX}|\bsk-|\bxai-)[\w-]{{16,}}
    | (?<=Bearer\ )[\w.~+/=-]{{8,}}
    | (?<=://)[^\s/@]{{1,500}}(?=@)     # a user and password in an address
    | (?<=[\w/]\?)[\w.%-]{{1,100}}=[^\s"']*  # a query string
    | (?<=/reset/key/)[\w-]+
    """,
    re.VERBOSE,
)
# Django attaches the request, whose text form holds its query string.
_NOT_EXTRA = {*vars(logging.makeLogRecord({})), "message", "asctime", "request"}


class JsonLines(logging.Formatter):
    def __init__(self) -> None:
        super().__init__()
        self._secrets = [
            value
            for name, value in os.environ.items()
            if _SECRET_SETTING.search(name) and len(value) >= _SHORTEST_SECRET
        ]

    def format(self, record: logging.LogRecord) -> str:
        fields: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        fields |= {name: each for name, each in vars(record).items() if name not in _NOT_EXTRA}
        if record.exc_info:
            fields["exception"] = self.formatException(record.exc_info)
        return json.dumps({name: self._safe(each) for name, each in fields.items()})

    def _safe(self, value: object) -> object:
        if value is None or isinstance(value, int | float):
            return value
        text = str(value)
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        return _SECRET_SHAPES.sub(HIDDEN, text)


def logging_at(level: str) -> dict[str, Any]:
    """The level applies to our own packages. Libraries stay at WARNING, because below it HTTP
    clients log addresses, headers and prompts."""
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": JsonLines}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {
            **{name: {"level": level.upper()} for name in _OWN_PACKAGES},
            # With no handler of its own, DBOS would add one that writes plain text.
            "dbos": {"handlers": ["stderr"], "propagate": False},
            "django": {"handlers": [], "level": "WARNING"},
            "django.request": {"level": "ERROR"},
        },
    }
