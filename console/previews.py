"""Long text is shown as a marked preview, with all of it one link away."""

from dataclasses import dataclass
from typing import Self

from django.http import HttpResponse

# Escaping and markup can double this, and a page should stay under 100 KB.
PAGE_CHARACTERS = 25_000


@dataclass(frozen=True)
class Preview:
    text: str
    is_cut: bool

    @classmethod
    def of(cls, text: str, length: int = PAGE_CHARACTERS) -> Self:
        return cls(text[:length], is_cut=len(text) > length)


def plain_text(text: str) -> HttpResponse:
    return HttpResponse(text, content_type="text/plain; charset=utf-8")
