"""Comparing the means of two sets of grades."""

import math
from dataclasses import dataclass
from statistics import NormalDist

CONFIDENCE = 0.95
FEWEST_GRADES = 5


@dataclass(frozen=True)
class Sample:
    count: int = 0
    total: int = 0
    total_of_squares: int = 0

    @property
    def mean(self) -> float | None:
        return self.total / self.count if self.count else None

    @property
    def variance_of_mean(self) -> float:
        spread = self.count * self.total_of_squares - self.total**2
        return spread / (self.count**2 * (self.count - 1))


def interval_of_difference(before: Sample, after: Sample) -> tuple[float, float] | None:
    """Welch's interval for the rise in the mean, or None if either side has too few grades."""
    if min(before.count, after.count) < FEWEST_GRADES:
        return None
    difference = after.total / after.count - before.total / before.count
    variance = before.variance_of_mean + after.variance_of_mean
    if not variance:
        return difference, difference
    freedom = variance**2 / sum(s.variance_of_mean**2 / (s.count - 1) for s in (before, after))
    margin = _students_t(freedom) * math.sqrt(variance)
    return difference - margin, difference + margin


def _students_t(freedom: float) -> float:
    """By the Cornish-Fisher expansion, within 0.4% from four degrees of freedom up."""
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    return (
        z
        + (z**3 + z) / (4 * freedom)
        + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
        + (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / (384 * freedom**3)
    )
