"""What a backup holds, and how values are spelt in it."""

import base64
import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from uuid import UUID

from django.apps.registry import Apps
from django.db.models import Model
from django.utils.duration import duration_iso_string

FORMAT = 2
MANIFEST = "manifest.json"

# A restored instance inherits no processes or browsers, and indexes its records afresh.
_APPS_LEFT_OUT = {"worker", "sessions", "search"}


@dataclass(frozen=True)
class Manifest:
    format: int
    created_at: str
    migrations: list[list[str]]
    columns: dict[str, list[str]]
    rows: dict[str, int]
    # Something encrypted, to tell whether a key is the one that the stored secrets need.
    key_check: str
    # Only format 1 holds its own key.
    secret_key: str | None = None


def tables_of(apps: Apps) -> dict[str, type[Model]]:
    return {
        model._meta.label_lower: model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy
        if model._meta.app_label not in _APPS_LEFT_OUT
    }


def file_of(table: str) -> str:
    return f"tables/{table}.jsonl"


def line_of(row: Iterable[object]) -> bytes:
    return json.dumps(row, default=_as_text, separators=(",", ":")).encode() + b"\n"


def _as_text(value: object) -> str:
    """Each in the form that its field's `to_python` reads back without loss."""
    match value:
        case date() | time():
            return value.isoformat()
        case UUID() | Decimal():
            return str(value)
        case timedelta():
            return duration_iso_string(value)
        case bytes() | memoryview():
            return base64.b64encode(value).decode()
    raise TypeError(f"A backup cannot hold a {type(value).__name__}")
