"""Keeping other people's text storable, and showing all of it."""

import re
import unicodedata
from typing import Any

from core.errors import Invalid
from core.limits import CODE_CHARACTERS

# PostgreSQL refuses NUL, and no database can encode half of a surrogate pair.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_NOT_PLAIN_ASCII = re.compile(r"[^\x20-\x7e\n\t]")
_UNSEEN_CATEGORIES = frozenset({"Cc", "Cf", "Cn", "Co", "Cs", "Zl", "Zp", "Zs"})
# Letters, marks and symbols that draw nothing: fillers, joiners and variation selectors.
_UNSEEN_GLYPH = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)


def is_storable(text: str) -> bool:
    return UNSTORABLE.search(text) is None


def checked_text(text: str, *, field: str, limit: int, required: bool = False) -> str:
    """The text unchanged, or a refusal. For words that someone will act on."""
    if required and not text.strip():
        raise Invalid("This field may not be blank.", field=field)
    if len(text) > limit:
        raise Invalid(f"Use at most {limit:,} characters, not {len(text):,}.", field=field)
    if found := UNSTORABLE.search(text):
        raise Invalid(f"The character U+{ord(found[0]):04X} can't be stored.", field=field)
    return text


def checked_name(name: str) -> str:
    return checked_text(name.strip(), field="name", limit=CODE_CHARACTERS)


def storable(text: str) -> str:
    """The text with a visible mark for what can't be stored. For records of what happened."""
    return UNSTORABLE.sub("\ufffd", text)


def storable_json(value: Any) -> Any:
    """`storable`, applied to every key and string in a JSON value."""
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, list):
        return [storable_json(each) for each in value]
    if isinstance(value, dict):
        return {storable(key): storable_json(each) for key, each in value.items()}
    return value


def reveal(text: str) -> str:
    """Spell out the characters that a reader would not see, or that would steer a terminal."""
    return _NOT_PLAIN_ASCII.sub(_spelt_if_unseen, text)


def quoted(name: str) -> str:
    """What a caller sent, fit to repeat in a refusal however long or strange it is."""
    return f"'{reveal(name[:80])}'"


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def _spelt_if_unseen(found: re.Match[str]) -> str:
    character = found[0]
    if unicodedata.category(character) in _UNSEEN_CATEGORIES or _UNSEEN_GLYPH.match(character):
        return character.encode("unicode_escape").decode()
    return character
