"""Field types that accept a value in each of the ways people write it."""

import re
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
)

LARGEST_NUMBER = 2**31 - 1


class Spec(BaseModel):
    model_config = ConfigDict(
        frozen=True, defer_build=True, alias_generator=lambda name: name.replace("_", "-")
    )


def _split_commas(value: Any) -> Any:
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        return items
    return [part.strip() for item in items for part in item.split(",") if part.strip()]


def _split_paths(value: Any) -> Any:
    """A path in a YAML list keeps its commas."""
    return value if isinstance(value, list) else _split_commas(value)


def _leading_integer(value: Any) -> int:
    match = re.fullmatch(r"[vV]?(\d{1,9})([.+-].*)?", str(value).strip())
    if not match:
        raise ValueError(f"'{value}' is not a version. Write a number such as 1 or 1.2.")
    return int(match[1])


def _check_code(code: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", code):
        raise ValueError(f"'{code}' cannot be a code. Use letters, digits, '-', '_' and '.'.")
    return code


Lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Upper = BeforeValidator(lambda value: value.strip().upper() if isinstance(value, str) else value)
Commas = BeforeValidator(_split_commas)

Text = Annotated[str, StringConstraints(strip_whitespace=True)]
Name = Annotated[Text, StringConstraints(min_length=1, max_length=200)]
Code = Annotated[Text, StringConstraints(max_length=100), AfterValidator(_check_code)]
Names = Annotated[
    tuple[str, ...],
    Field(max_length=2_000),
    Commas,
    AfterValidator(lambda v: tuple(dict.fromkeys(v))),
]
Paths = Annotated[tuple[str, ...], BeforeValidator(_split_paths)]
Positive = Annotated[int, Field(gt=0, le=LARGEST_NUMBER)]
Version = Annotated[int, BeforeValidator(_leading_integer)]

# Marks a field that the loader fills in, and that a file therefore cannot set.
Derived = object()
