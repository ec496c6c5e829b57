"""Measuring JSON before it is parsed. Parsed, three bytes of it can take seventy of memory."""

from itertools import accumulate

from core.errors import Invalid, TooLarge
from core.limits import BODY_DEPTH, BODY_VALUES

_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def check_json_body(text: bytes) -> None:
    if has_more_values(text, than=BODY_VALUES):
        raise TooLarge(f"JSON may hold at most {BODY_VALUES:,} values.")
    if text.count(b"[") + text.count(b"{") > BODY_DEPTH:
        brackets = _outside_strings(text).translate(None, _NOT_BRACKETS)
        steps = (1 if bracket in b"[{" else -1 for bracket in brackets[: 2 * BODY_VALUES])
        if max(accumulate(steps), default=0) > BODY_DEPTH:
            raise Invalid(f"The JSON is nested too deeply. Use at most {BODY_DEPTH} levels.")


def has_more_values(text: bytes, *, than: int) -> bool:
    """The text must then be read as UTF-8. Commas and brackets inside strings do not count."""
    return _separators_in(text) > than and _separators_in(_outside_strings(text)) > than


def _separators_in(text: bytes) -> int:
    return text.count(b",") + text.count(b"[") + text.count(b"{")


def _outside_strings(text: bytes) -> bytes:
    """Taken a chunk at a time, so that millions of short strings are never held at once."""
    text = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    chunk, parts, is_inside = 1 << 16, [], 0
    for start in range(0, len(text), chunk):
        pieces = text[start : start + chunk].split(b'"')
        parts.append(b"".join(pieces[is_inside::2]))
        is_inside = (is_inside + len(pieces) - 1) % 2
    return b"".join(parts)
