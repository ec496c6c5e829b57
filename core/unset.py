"""For a partial update, where None is a value and "leave it" must be something else."""

from enum import Enum
from typing import Final


class Unset(Enum):
    UNSET = "unset"


UNSET: Final = Unset.UNSET
