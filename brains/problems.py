"""What is wrong with a brain's files, said so that the author can mend it."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from core.errors import Invalid
from core.text import reveal


@dataclass(frozen=True, order=True)
class Problem:
    path: str
    line: int
    message: str
    remedy: str

    def __str__(self) -> str:
        return reveal(f"{self.path}:{self.line}: {self.message} {self.remedy}")


class InvalidBrain(Invalid):
    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        count = "1 error" if len(self.problems) == 1 else f"{len(self.problems)} errors"
        super().__init__("\n".join([f"Nothing was changed: {count}.", *map(str, self.problems)]))


class BrokenFile(Exception):
    """The file cannot be read any further."""

    def __init__(self, message: str, remedy: str, line: int = 1) -> None:
        super().__init__(message)
        self.message, self.remedy, self.line = message, remedy, line

    def at(self, path: str) -> Problem:
        return Problem(path, self.line, self.message, self.remedy)


def suggestion(word: str, known: Iterable[str], *, otherwise: str) -> str:
    """Point to the known word that was probably meant."""
    by_folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(word[:400].casefold(), by_folded, n=1, cutoff=0.7)
    return f"Did you mean '{by_folded[nearest[0]]}'?" if nearest else otherwise
