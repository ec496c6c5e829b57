"""Timing each feature through each interface, one call at a time.

The sizes take turns, call by call, so that a slow minute on the machine slows them all alike.
"""

import functools
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from benchmarks.model import instant_model
from benchmarks.scale.calls import METRICS_TOKEN, Call, Calls, Feature
from benchmarks.scale.sites import Site
from benchmarks.timing import Figures, summary

SAMPLES = 21
FEWEST_SAMPLES = 5
SECONDS_EACH = 0.5
STOCK_ADMIN = "stock admin list"
_STOCK = ("--no-worker", "--settings", "benchmarks.scale.stock_settings")


def time_features(sites: Sequence[Site]) -> Iterator[Figures]:
    with instant_model() as model, ExitStack() as servers:
        variables = model.variables | {"SIGNALBOX_METRICS_TOKEN": METRICS_TOKEN}
        ours = [Calls(site, servers.enter_context(site.serving(**variables))) for site in sites]
        stock = [Calls(site, servers.enter_context(site.serving(*_STOCK))) for site in sites]
        for calls in ours:
            calls.deploy()()
        lists = (functools.partial(calls.page, "admin/workflows/run/") for calls in stock)
        yield from _timed(sites, [("baseline", STOCK_ADMIN, each) for each in lists])
        for alike in zip(*(calls.features() for calls in ours), strict=True):
            yield from _timed(sites, alike)


def _timed(sites: Sequence[Site], alike: Sequence[Feature]) -> Iterator[Figures]:
    answers = [prepare()() for _, _, prepare in alike]  # also loads what is loaded on first use
    rounds: list[list[float]] = []
    while len(rounds) < FEWEST_SAMPLES or (
        len(rounds) < SAMPLES and sum(map(max, rounds)) < SECONDS_EACH
    ):
        rounds.append([_seconds_of(prepare()) for _, _, prepare in alike])
    interface, name, _ = alike[0]
    for site, answer, seconds in zip(sites, answers, zip(*rounds, strict=True), strict=True):
        size = {"bytes": len(answer)} if isinstance(answer, bytes) else {}
        yield site.label | {"interface": interface, "feature": name} | summary(seconds) | size


def _seconds_of(call: Call) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began
