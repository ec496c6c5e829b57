"""How often the regression watch is wrong, by seeded simulation of the product's own test.

Run it with `python -m benchmarks.regression_alarms [STREAMS]`.
"""

import random
import sys
from collections.abc import Callable

from grading.cusum import DropTest

SEED = 1
MEAN = 75
DEVIATION = 15
DROP = 15
STEADY_STREAM = 1_000
BEFORE_DROP = 200
IMPROVED_FOR = 100

Grader = Callable[[random.Random, float], int]


def bell_shaped(chance: random.Random, mean: float) -> int:
    return _as_grade(chance.gauss(mean, DEVIATION))


def skewed(chance: random.Random, mean: float) -> int:
    """Mostly good, with a long tail of bad ones."""
    shortfall = 100 - MEAN
    lost = chance.gammavariate((shortfall / DEVIATION) ** 2, DEVIATION**2 / shortfall)
    return _as_grade(mean + shortfall - lost)


def pass_or_fail(chance: random.Random, mean: float) -> int:
    return 100 if chance.random() < mean / 100 else 0


def false_alarm_rate(grade: Grader, streams: int) -> float:
    chance = random.Random(SEED)
    alarms = sum(_alarms(DropTest(), grade, chance, MEAN, STEADY_STREAM) for _ in range(streams))
    return alarms / streams


def catch_rate(grade: Grader, streams: int, *, within: int, drop: int = DROP) -> float:
    """A stream that alarms before the drop counts as a miss."""
    chance = random.Random(SEED)
    caught = 0
    for _ in range(streams):
        test = DropTest()
        if not _alarms(test, grade, chance, MEAN, BEFORE_DROP):
            caught += _alarms(test, grade, chance, MEAN - drop, within)
    return caught / streams


def undoing_catch_rate(grade: Grader, streams: int, *, within: int) -> float:
    """The grades rise by as much as they later drop."""
    chance = random.Random(SEED)
    caught = 0
    for _ in range(streams):
        test = DropTest()
        periods = ((MEAN - DROP, BEFORE_DROP), (MEAN, IMPROVED_FOR))
        if not any(_alarms(test, grade, chance, mean, runs) for mean, runs in periods):
            caught += _alarms(test, grade, chance, MEAN - DROP, within)
    return caught / streams


def _alarms(test: DropTest, grade: Grader, chance: random.Random, mean: float, runs: int) -> bool:
    return any(test.observe(grade(chance, mean)) for _ in range(runs))


def _as_grade(value: float) -> int:
    return max(0, min(100, round(value)))


def main(streams: int) -> None:
    drops = "15 points in 40 | 15 points in 200 | 40 points in 40 | A rise undone, in 40"
    print(f"| Grades | False alarms | {drops} |")
    print("| --- | --- | --- | --- | --- | --- |")
    for grade in (bell_shaped, skewed, pass_or_fail):
        rates = [
            false_alarm_rate(grade, streams),
            catch_rate(grade, streams, within=40),
            catch_rate(grade, streams, within=200),
            catch_rate(grade, streams, within=40, drop=40),
            undoing_catch_rate(grade, streams, within=40),
        ]
        name = grade.__name__.replace("_", " ").capitalize()
        print(f"| {name} | " + " | ".join(f"{rate:.1%}" for rate in rates) + " |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5_000)
