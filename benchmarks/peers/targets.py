"""How far ahead of the best peer Signalbox must be, and aims to be."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from benchmarks.results import markdown, number
from benchmarks.timing import Figures

PEER_NAMES = ("Phoenix", "MLflow", "Prefect")


class Target(NamedTuple):
    label: str
    # A product that offers several ways to do it is judged by its best.
    measures: tuple[str, ...]
    figure: str
    must: float
    aim: float

    @property
    def is_rate(self) -> bool:
        return self.figure.endswith("per_s")


_LISTS_ALONE = ("list_1_clients", "list_root_spans_1_clients")
_LISTS_AT_ONCE = ("list_8_clients", "list_root_spans_8_clients")
_AVERAGES = ("daily_average_1_clients", "daily_average_rolled_up_1_clients")
TARGETS = (
    Target("Runs recorded a second, 8 clients", ("create_8_clients",), "readable_per_s", 2, 3),
    Target("OTLP spans a second, until readable", ("otlp_bulk",), "readable_per_s", 4, 8),
    Target("Grades a second, 8 clients", ("score_8_clients",), "per_s", 1.5, 2),
    Target("Newest 50 of 100,000 by status, p50 ms", _LISTS_ALONE, "p50_ms", 2, 3),
    Target("The same, requests a second, 8 clients", _LISTS_AT_ONCE, "per_s", 3, 5),
    Target("Badge count, 100,000 items, p50 ms", ("count_1_clients",), "p50_ms", 1, 2),
    Target("90-day daily average, p50 ms", _AVERAGES[:1], "p50_ms", 10, 20),
    Target("The same, with MLflow's opt-in rollups", _AVERAGES, "p50_ms", 2, 4),
    Target("Approval to the agent's next line, p50 ms", ("approval_to_next_line",), "p50_ms", 2, 5),
    Target("Queued run to its first step, p50 ms", ("queued_to_first_step",), "p50_ms", 15, 30),
    Target("Cold start, empty embedded database, s", ("footprint",), "cold_start_s", 2, 3),
    Target("Idle memory, all processes, MiB", ("footprint",), "idle_pss_mib", 1, 1.5),
)


class Spread(NamedTuple):
    """The middle of a figure's rounds or samples, and the least and most of them."""

    middle: float
    least: float
    most: float

    def __str__(self) -> str:
        if self.least == self.most:
            return number(self.middle)
        return f"{number(self.middle)} ({number(self.least)} to {number(self.most)})"


def comparison(results: Sequence[Figures]) -> str:
    heading = ("Measure", "Signalbox", *PEER_NAMES, "Lead", "Must", "Aim")
    return markdown(heading, (_row(target, results) for target in TARGETS))


def _row(target: Target, results: Sequence[Figures]) -> list[str]:
    ours, *theirs = (_figure(target, name.lower(), results) for name in ("Signalbox", *PEER_NAMES))
    cells = [target.label, *(str(each or "") for each in (ours, *theirs))]
    best = _best(target, [figure for figure in theirs if figure])
    if ours is None or best is None:
        return [*cells, "", "not measured", "not measured"]
    lead = ours.middle / best.middle if target.is_rate else best.middle / ours.middle
    verdicts = (f"{bar:g}x {'met' if lead >= bar else 'MISSED'}" for bar in target[-2:])
    return [*cells, f"{lead:.2f}x", *verdicts]


def _figure(target: Target, peer: str, results: Sequence[Figures]) -> Spread | None:
    measured = (
        [row for row in results if (row["peer"], row["measure"]) == (peer, measure)]
        for measure in target.measures
    )
    return _best(target, [_spread(target, rounds) for rounds in measured if rounds])


def _spread(target: Target, rounds: list[Figures]) -> Spread:
    """Over the rounds, or over the samples of a latency that has only one round."""
    if len(rounds) == 1 and target.figure == "p50_ms":
        return Spread(*(rounds[0][name] for name in ("p50_ms", "min_ms", "max_ms")))
    figures = [each[target.figure] for each in rounds]
    return Spread(median(figures), min(figures), max(figures))


def _best(target: Target, figures: list[Spread]) -> Spread | None:
    return (max if target.is_rate else min)(figures, default=None)
