"""A self-starting CUSUM: it learns a stream's level and spread, and notices a lasting drop."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

WARM_UP = 50
ALLOWANCE = 0.5  # k: a grade this many deviations below the mean adds no evidence
THRESHOLD = 10.0  # h
# Where nearly every grade is the same, one stray grade is many deviations out. These two keep it
# from raising an alarm alone, and keep a drop of a point or two from counting at all.
SMALLEST_DEVIATION = 2.0
LARGEST_SURPRISE = 3.0
# Deviations describe passes and fails badly. Each is weighed instead by how much likelier it
# would be if the share of passes had fallen by this much.
PASS_RATE_DROP = 0.3


@dataclass
class Cusum:
    count: int = 0
    mean: float = 0.0
    squares: float = 0.0  # the sum of squared distances from the mean
    evidence: float = 0.0
    low_count: int = 0  # the grades since the evidence was last zero
    low_total: float = 0.0

    def observe(self, grade: float) -> bool:
        """Take in the next grade, and say whether the stream has dropped."""
        if self.count >= WARM_UP:
            self.evidence = max(0.0, self.evidence + self._weight_of(grade))
            if self.evidence:
                self.low_count += 1
                self.low_total += grade
            else:
                self.forget_evidence()
        self.learn(grade)
        return self.evidence > THRESHOLD

    def learn(self, grade: float) -> None:
        self.count += 1
        distance = grade - self.mean
        self.mean += distance / self.count
        self.squares += distance * (grade - self.mean)

    def forget_evidence(self) -> None:
        self.evidence, self.low_count, self.low_total = 0.0, 0, 0.0

    @property
    def mean_before(self) -> float:
        return (self.mean * self.count - self.low_total) / (self.count - self.low_count)

    @property
    def mean_since(self) -> float:
        return self.low_total / self.low_count

    def _weight_of(self, grade: float) -> float:
        widest_spread = self.count * self.mean * (100 - self.mean)
        if self.squares > 0.9 * widest_spread:  # Nearly every grade has been 0 or 100.
            return min(self._log_odds(grade), LARGEST_SURPRISE - ALLOWANCE)
        return self._surprise(grade) - ALLOWANCE

    def _log_odds(self, grade: float) -> float:
        """For a drop in the pass rate, against the rate before the evidence began."""
        count = self.count - self.low_count
        usual = (count * self.mean_before / 100 + 1) / (count + 2)  # never quite 0 or 1
        dropped, passed = max(usual - PASS_RATE_DROP, usual / 3), grade / 100
        for_pass, for_fail = math.log(dropped / usual), math.log((1 - dropped) / (1 - usual))
        return passed * for_pass + (1 - passed) * for_fail

    def _surprise(self, grade: float) -> float:
        """How far the grade is below all those before it, in deviations."""
        deviation = max(math.sqrt(self.squares / (self.count - 1)), SMALLEST_DEVIATION)
        below = (self.mean - grade) / (deviation * math.sqrt(1 + 1 / self.count))
        return max(-LARGEST_SURPRISE, min(below, LARGEST_SURPRISE))


class DropTest:
    """Holds grades to the level of them all, and to the level since they last rose.

    The first alone would miss a drop that only undoes an improvement.
    """

    def __init__(self) -> None:
        self._grades: list[float] = []
        self._levels = [Cusum()]
        self._rise = Cusum()  # It is given the marks lost, so that a rise is a drop.

    def observe(self, grade: float) -> Cusum | None:
        """Take in the next grade. If the stream has dropped, gives the test that says so."""
        self._grades.append(grade)
        dropped = [level for level in self._levels if level.observe(grade)]
        if self._rise.observe(100 - grade):
            risen = self._grades[-self._rise.low_count :]
            self._levels[1:] = [_at_level_of(risen)]
            self._rise = _at_level_of(100 - each for each in risen)
        return dropped[-1] if dropped else None

    def forget_evidence(self) -> None:
        for level in self._levels:
            level.forget_evidence()


def _at_level_of(grades: Iterable[float]) -> Cusum:
    test = Cusum()
    for grade in grades:
        test.learn(grade)
    return test
