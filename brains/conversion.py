"""Turning a parameter's value into its declared type, or refusing if that would lose anything.

Converting a converted value changes nothing.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, tzinfo
from decimal import Decimal
from typing import Any
from unicodedata import category

from brains.tools import ParameterSpec
from core.errors import Invalid
from core.text import storable_json

# A float keeps any number of this many digits.
_FLOAT_DIGITS = 15
# These count hundredths or thousandths, so dropping one would multiply the amount.
_SMALL_CHANGE = "¢￠₥₰"
_ANY_CURRENCY = "¤"
_SIGNED = re.compile(r"(?:(?P<before>[+-]?)¤ ?)?(?P<sign>[+-]?)(?P<digits>.+?)(?: ?¤)?")
_PLAIN = re.compile(r"(\d{1,100}(\.\d{0,100})?|\.\d{1,100})([eE][+-]?\d{1,2})?", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3}){1,30}(\.\d{1,100})?", re.ASCII)
# Thousands to some readers, and a fraction to others.
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")

_WHEN = re.compile(
    r"""(?P<day>\d{8} | \d{4}[-/.]\d\d?[-/.]\d\d? | \d\d?[-/.]\d\d?[-/.]\d{4})
    (?:[T\ ](?P<time>(?:\d\d?:\d\d | \d{4}) (?::?\d\d (?:[.,]\d{1,6}0*)?)?)
       \ ?(?P<offset>Z | [+-]\d\d (?::?[0-5]\d)?)?)?""",
    re.ASCII | re.VERBOSE,
)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True)
class Converter:
    zone: tzinfo
    # Authors know the format's conventions, and approvers see the result. A model does neither.
    is_for_model: bool = False

    def convert(self, parameter: ParameterSpec, value: Any) -> Any:
        readers: dict[str, Callable[[Any], Any]] = {
            "string": as_text,
            "int": self._integer,
            "decimal": self._decimal,
            "boolean": _boolean,
            "date": self._date,
            "datetime": self._datetime,
            "json": lambda value: value,
        }
        try:
            if storable_json(value) != value:
                raise ValueError("It holds a character that can't be sent.")
            return readers[parameter.type](value)
        except (ValueError, OverflowError) as error:
            raise not_convertible(parameter, str(error)) from None

    def _integer(self, value: Any) -> int:
        number = self._number(value, may_have_fraction=False)
        if number != int(number):
            raise ValueError("It would lose its fraction. Give a whole number.")
        return int(number)

    def _decimal(self, value: Any) -> float:
        number = self._number(value, may_have_fraction=True)
        if Decimal(repr(float(number))) != number:
            raise ValueError(f"It would be rounded. Give at most {_FLOAT_DIGITS} digits.")
        return float(number)

    def _number(self, value: Any, *, may_have_fraction: bool) -> Decimal:
        if not isinstance(value, float):
            return _written_number(as_text(value), may_have_fraction=may_have_fraction)
        is_long = abs(value) >= 10**_FLOAT_DIGITS or float(f"{value:.{_FLOAT_DIGITS}g}") != value
        if is_long and self.is_for_model:
            raise ValueError("It may have been rounded on its way here. Give it as a string.")
        return Decimal(repr(value))

    def _date(self, value: Any) -> str:
        written = self._moment(value)
        day = (written.astimezone(self.zone) if written.tzinfo else written).date()
        if day != written.date() and self.is_for_model:
            raise ValueError(f"In {self.zone} that time falls on {day}. Give the date alone.")
        return day.isoformat()

    def _datetime(self, value: Any) -> str:
        moment = self._moment(value)
        if not moment.tzinfo:
            moment = moment.replace(tzinfo=self.zone)
            if moment.utcoffset() != moment.replace(fold=1).utcoffset():
                raise ValueError(
                    f"The clocks change in {self.zone}, so that time is skipped or comes twice. "
                    "Add its offset, such as +01:00."
                )
        return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")

    def _moment(self, value: Any) -> datetime:
        if not (found := _WHEN.fullmatch(as_text(value).strip().upper())):
            raise ValueError("Write a date as 2027-04-03, and a time as 2027-04-03T09:30.")
        clock = re.sub(r"^\d:", r"0\g<0>", found["time"] or "00:00") + (found["offset"] or "")
        try:
            days, time_of_day = _readings_of(found["day"]), time.fromisoformat(clock)
        except ValueError:
            raise ValueError("There is no such date or time.") from None
        if days[0] != days[-1] and self.is_for_model:
            raise ValueError(f"It could be {days[0]} or {days[-1]}. Write one of those.")
        return datetime.combine(days[0], time_of_day)


def not_convertible(parameter: ParameterSpec, reason: str) -> Invalid:
    return Invalid(
        f"Could not convert parameter '{parameter.name}' to type {parameter.type}. {reason}",
        field=parameter.name,
    )


def _written_number(text: str, *, may_have_fraction: bool) -> Decimal:
    text = "".join(_ANY_CURRENCY if _is_currency(c) else c for c in " ".join(text.split()))
    found = _SIGNED.fullmatch(text)
    if not found or (found["before"] and found["sign"]) or text.count(_ANY_CURRENCY) > 1:
        raise ValueError("Give one number.")
    digits = found["digits"]
    if not (_PLAIN.fullmatch(digits) or _GROUPED.fullmatch(digits)):
        raise ValueError("Write it in digits, with '.' before any fraction and nothing else.")
    is_plain_fraction = may_have_fraction and "." in digits and _ANY_CURRENCY not in text
    if _EITHER_WAY.fullmatch(digits) and not is_plain_fraction:
        raise ValueError(
            f"{digits} could be thousands or a fraction. "
            "Write it with no currency sign and no separator for thousands."
        )
    return Decimal((found["before"] or found["sign"]) + digits.replace(",", ""))


def _is_currency(character: str) -> bool:
    return category(character) == "Sc" and character not in _SMALL_CHANGE


def _readings_of(text: str) -> list[date]:
    """The dates that it could mean, day first."""
    if text.isdecimal():
        return [date.fromisoformat(text)]
    first, second, third = map(int, re.split(r"\D", text))
    if text[:4].isdecimal():
        return [date(first, second, third)]
    if second > 12:
        return [date(third, first, second)]
    day_first = date(third, second, first)
    return [day_first] if first > 12 else [day_first, date(third, first, second)]


def _boolean(value: Any) -> bool:
    if (word := as_text(value).strip().lower()) not in ("true", "false"):
        raise ValueError("Give true or false.")
    return word == "true"
