"""Seed each database at each size, time everything, and print the tables."""

import argparse
import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.postgres import own_postgres
from benchmarks.results import DEFAULT_WORK, keep, kept_in
from benchmarks.scale.bulk import bulk_work
from benchmarks.scale.features import time_features
from benchmarks.scale.report import report
from benchmarks.scale.shape import draw
from benchmarks.scale.sites import Site
from benchmarks.scale.streams import open_streams
from benchmarks.scale.tasks import settled_tasks
from benchmarks.timing import Figures

DATABASES = ("postgresql", "sqlite")
SIZES = (1_000, 100_000, 1_000_000)
# Each takes one database's sites, from the smallest.
PHASES: dict[str, Callable[[Sequence[Site]], Iterable[Figures]]] = {
    "seed": lambda sites: [site.seed() for site in sites],
    "bulk": lambda sites: bulk_work(sites[len(sites) // 2]),
    "features": time_features,
    "streams": lambda sites: open_streams(sites[len(sites) // 2]),
    "tasks": lambda sites: settled_tasks(replace(sites[0], size=0)),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK, help="for the databases")
    parser.add_argument("--databases", nargs="+", choices=DATABASES, default=DATABASES)
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES, help="1,000 or more")
    parser.add_argument("--phases", nargs="+", choices=PHASES, default=list(PHASES))
    parser.add_argument("--seed", type=int, help="draws the data's shape; by default, a new one")
    parser.add_argument("--append", action="store_true", help="keep the last run's figures")
    options = parser.parse_args()
    seed = secrets.randbelow(10**6) if options.seed is None else options.seed
    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    results = work / "scale.jsonl"
    if not options.append:
        results.unlink(missing_ok=True)
    with own_postgres(work) as port:
        for phase in options.phases:
            for database in options.databases:
                sites = [Site(work, database, size, port, seed) for size in sorted(options.sizes)]
                for figures in PHASES[phase](sites):
                    keep(results, figures)
    if "seed" in options.phases:
        print(f"Seed {seed}.", draw(seed, max(options.sizes)).description)
    print(report(kept_in(results)))


if __name__ == "__main__":
    main()
