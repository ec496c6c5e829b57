"""What a grade is, and which band it falls in."""

import re
from typing import overload

from core.errors import Invalid
from workflows.models import Band

HIGHEST = 100
GREEN_FROM = 80
ORANGE_FROM = 50
_DIGITS = re.compile(r"[0-9]{1,3}")


def parse_grade(value: object) -> int:
    """A whole number from 0 to 100, given as a number or a string. Nothing is rounded."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # JSON has one kind of number, so 85.0 is 85
    if isinstance(value, str) and _DIGITS.fullmatch(value):
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, int) or not 0 <= value <= HIGHEST:
        raise Invalid(f"A grade is a whole number from 0 to {HIGHEST}.", field="grading")
    return value


@overload
def band_of(grade: float) -> Band: ...
@overload
def band_of(grade: None) -> None: ...
def band_of(grade: float | None) -> Band | None:
    if grade is None:
        return None
    return Band.GREEN if grade >= GREEN_FROM else Band.ORANGE if grade >= ORANGE_FROM else Band.RED
