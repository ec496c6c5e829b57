"""Recognise one fault in error messages that differ only in their particulars."""

import hashlib
import re

_LABELLED_ID = re.compile(
    r"\b(?:req(?:uest)?|trace|span|correlation|call|msg|run)(?:[ _-]?id\W{1,4}|[_-])[\w-]+"
    r"|\b(?:id|request)\W{1,4}(?=[\w-]*\d)[\w-]+"
)
# A status or error code tells one fault from another. Any other word with a digit is a detail.
_WORD = re.compile(r"(?P<code>\b(?:http|status|code|errno|error)\W{1,3}\d{1,3}\b)|[\w.-]+")
_FAILING_STATUS = re.compile(r"[45]\d\d\.?")
_PARTICULAR = re.compile(r"\d|^[a-f]{8,}$")
_COMPARED = 2000


def fingerprint(error: str) -> str:
    text = _LABELLED_ID.sub("#", error[:_COMPARED].lower())
    return hashlib.sha256(_WORD.sub(_essence, text).encode(errors="replace")).hexdigest()[:16]


def _essence(word: re.Match[str]) -> str:
    is_code = word["code"] or _FAILING_STATUS.fullmatch(word[0])
    return "#" if not is_code and _PARTICULAR.search(word[0]) else word[0]
