"""How lopsided the history is. A seed draws it, so that a run can be on data nobody has seen."""

import random
from dataclasses import dataclass

_PRIME = 1_000_003
_RARE_ROWS = 60


@dataclass(frozen=True)
class Shape:
    """Each text is an SQL condition or number in `n`, which counts the rows from the oldest."""

    small_brains: int
    which_small_brain: str
    is_small: str
    is_rare: str
    is_flaky: str
    fails: str
    is_ungraded: str
    grade: str
    has_task: str
    waits: str
    is_open: str
    is_refund: str
    description: str


def draw(seed: int, size: int) -> Shape:
    chance = random.Random(seed)

    def scattered() -> str:
        """A number below the prime, which jumps about as `n` rises."""
        first, second = chance.randrange(_PRIME), chance.randrange(_PRIME)
        return f"((n * {first} + (n * n % {_PRIME}) * {second}) % {_PRIME})"

    def one_in(rows: int) -> str:
        return f"({scattered()} % {rows} = 0)"

    brains, small, failing = chance.randint(10, 40), chance.randint(5, 20), chance.randint(8, 40)
    tasked, waiting, unsettled = chance.randint(2, 6), chance.randint(5, 20), chance.randint(2, 6)
    # A spell of rare rows, anywhere but among the newest.
    place = chance.uniform(0, 0.8)
    rare = f"(n BETWEEN {int(place * size) + 1} AND {int(place * size) + _RARE_ROWS})"
    is_small = f"({one_in(small)} AND NOT {rare})"
    fails, waits = one_in(failing), f"(n % {100 * waiting} = 1 AND NOT {rare})"
    return Shape(
        small_brains=brains,
        which_small_brain=f"({scattered()} % {brains})",
        is_small=f"({is_small} AND NOT {waits})",
        is_rare=rare,
        is_flaky=f"({fails} OR {one_in(chance.randint(3, 10))})",
        fails=f"({fails} AND NOT {rare})",
        is_ungraded=one_in(chance.randint(2, 10)),
        grade=f"55 + {scattered()} % 46",
        has_task=f"({one_in(tasked)} OR {waits} OR {rare})",
        waits=waits,
        is_open=f"({one_in(unsettled)} OR {waits} OR {rare})",
        is_refund=one_in(2),
        description=(
            f"{brains} small brains share 1 row in {small}. 1 run in {failing} fails, 1 entry in "
            f"{tasked} has a task, 1 in {100 * waiting} waits, and 1 item in {unsettled} is open. "
            f"The rare rows are {place:.0%} of the way from the oldest."
        ),
    )
