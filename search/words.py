"""What it means for a text to hold a word, and the terms under which the index files it.

A word is found in any letter case, from its beginning: "refund" finds "Refunded", not "prefund".
Other scripts may have no spaces to begin at, so their words are found anywhere.
"""

import re

from django.db.models import Q

_LATIN = re.compile(r"([A-Za-z0-9]{1,12})[A-Za-z0-9]*")
# From every position: four letters of an alphabet, or two characters of a larger script.
_OTHER = re.compile(r"(?=([\x80-\u07ff]{1,4}|[^\x00-\x7f]{1,2}))")
# Where case is ignored, these four are the same as Latin letters.
_AS_LATIN = str.maketrans("\u0130\u0131\u017f\u212a", "iisk")
# A shorter beginning is shared by too many terms to be worth looking up.
_LEAST_BYTES = 3


def holding(word: str, columns: tuple[str, ...]) -> Q:
    boundary = "(^|[^a-z0-9])" if _LATIN.match(word.translate(_AS_LATIN)) else ""
    # A plain comparison turns most records down far sooner, but SQLite's knows only ASCII's cases.
    lookups = {"icontains": word} if word.isascii() else {}
    lookups["iregex"] = boundary + re.escape(word)
    in_each = (Q(*((f"{column}__{how}", v) for how, v in lookups.items())) for column in columns)
    return Q(*in_each, _connector=Q.OR)


def terms_in(text: str) -> set[str]:
    if text.isascii():
        return set(_LATIN.findall(text.lower()))
    text = text.translate(_AS_LATIN)
    return set(map(str.casefold, {*_LATIN.findall(text), *_OTHER.findall(text)}))


def beginnings_of(words: list[str]) -> set[str]:
    """In a text that holds these words, each of these begins a term."""
    return {term for term in terms_in(" ".join(words)) if len(term.encode()) >= _LEAST_BYTES}
