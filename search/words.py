"""What it means for a text to hold a word, and the terms under which the index files it.

A word is found in any letter case, from its beginning: "refund" finds "Refunded", not "prefund".
Other scripts may have no spaces to begin at, so their words are found anywhere.
"""

import re
from collections.abc import Iterator

from django.db import connection
from django.db.models import Q

SLICE_CHARACTERS = 50_000
_LONGEST_TERM = 12
_LATIN = re.compile(rf"([A-Za-z0-9]{{1,{_LONGEST_TERM}}})[A-Za-z0-9]*")
# From every position: four letters of an alphabet, or two characters of a larger script.
_OTHER = re.compile(r"(?=([\x80-\u07ff]{1,4}|[^\x00-\x7f]{1,2}))")
# Where case is ignored, these four are the same as Latin letters.
_AS_LATIN = str.maketrans("\u0130\u0131\u017f\u212a", "iisk")
# A shorter beginning is shared by too many terms to be worth looking up.
_LEAST_BYTES = 3


def holding(words: list[str], columns: tuple[str, ...]) -> Q:
    """Each word is in one of the columns."""
    tests = [("iregex", _pattern_of(word)) for word in words]
    if connection.vendor == "sqlite":
        # It calls Python for a pattern, so its own comparison first turns most records down.
        tests = [("icontains", word) for word in words if word.isascii()] + tests
    alternatives = ([(f"{column}__{how}", value) for column in columns] for how, value in tests)
    return Q(*(Q(*each, _connector=Q.OR) for each in alternatives))


def _pattern_of(word: str) -> str:
    boundary = "(^|[^a-z0-9])" if _LATIN.match(word.translate(_AS_LATIN)) else ""
    return boundary + re.escape(word)


def terms_by_slice(text: str) -> Iterator[set[str]]:
    """A slice takes little memory and lets other threads run. They overlap by the longest term."""
    for start in range(0, len(text), SLICE_CHARACTERS):
        yield _terms_in(text[start : start + SLICE_CHARACTERS + _LONGEST_TERM])


def _terms_in(text: str) -> set[str]:
    if text.isascii():
        return set(_LATIN.findall(text.lower()))
    text = " ".join(set(text.split())).translate(_AS_LATIN)
    return set(map(str.casefold, {*_LATIN.findall(text), *_OTHER.findall(text)}))


def beginnings_of(words: list[str]) -> set[str]:
    """In a text that holds these words, each of these begins a term."""
    return {term for term in _terms_in(" ".join(words)) if len(term.encode()) >= _LEAST_BYTES}
