"""Turning a parameter's value into the type that its tool declares."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from typing import Any
from unicodedata import category

from core.errors import Invalid

# Day first where a date could be read either way.
_DATE_FORMATS = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y")
_TIME_FORMATS = ("", " %H:%M", " %H:%M:%S")
_NUMBER = re.compile(r"[+-]?(\d{1,100}(\.\d*)?|\.\d+)([eE][+-]?\d{1,2})?")


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def coerce(value: Any, *, name: str, kind: str, zone: tzinfo) -> Any:
    try:
        return _COERCIONS.get(kind, _string)(as_text(value), zone)
    except (ValueError, OverflowError, RecursionError):
        raise Invalid(f"Could not convert parameter '{name}' to type {kind}.", field=name) from None


def _string(text: str, zone: tzinfo) -> str:
    return text


def _number(text: str) -> Decimal:
    digits = "".join(c for c in text if category(c) != "Sc" and c != "," and not c.isspace())
    if not _NUMBER.fullmatch(digits):
        raise ValueError(text)
    return Decimal(digits)


def _instant(text: str, zone: tzinfo) -> datetime:
    text = text.strip()
    with suppress(ValueError):
        instant = datetime.fromisoformat(text)
        return instant if instant.tzinfo else instant.replace(tzinfo=zone)
    dashed = re.sub(r"[/.]", "-", text)
    for layout in (day + time for day in _DATE_FORMATS for time in _TIME_FORMATS):
        with suppress(ValueError):
            return datetime.strptime(dashed, layout).replace(tzinfo=zone)
    raise ValueError(text)


def _boolean(text: str, zone: tzinfo) -> bool:
    return bool(("false", "true").index(text.strip().lower()))


def _json(text: str, zone: tzinfo) -> Any:
    value = json.loads(text)
    json.dumps(value, allow_nan=False)
    return value


_COERCIONS: dict[str, Callable[[str, tzinfo], Any]] = {
    "int": lambda text, zone: int(_number(text)),
    "decimal": lambda text, zone: float(_number(text)),
    "boolean": _boolean,
    "json": _json,
    "date": lambda text, zone: _instant(text, zone).astimezone(zone).date().isoformat(),
    "datetime": lambda text, zone: (
        _instant(text, zone).astimezone(UTC).isoformat().replace("+00:00", "Z")
    ),
}
