"""Seed each database at each size, time everything, and print the tables."""

import argparse
from pathlib import Path

from benchmarks.postgres import own_postgres
from benchmarks.results import DEFAULT_WORK, keep, kept_in
from benchmarks.scale.features import time_features
from benchmarks.scale.report import report
from benchmarks.scale.sites import Site
from benchmarks.scale.throughput import open_streams, settled_tasks

DATABASES = ("postgresql", "sqlite")
SIZES = (1_000, 100_000, 1_000_000)
PHASES = ("seed", "features", "streams", "tasks")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK, help="for the databases")
    parser.add_argument("--databases", nargs="+", choices=DATABASES, default=DATABASES)
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES, help="1,000 or more")
    parser.add_argument("--phases", nargs="+", choices=PHASES, default=PHASES)
    parser.add_argument("--append", action="store_true", help="keep the last run's figures")
    options = parser.parse_args()
    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    results = work / "scale.jsonl"
    if not options.append:
        results.unlink(missing_ok=True)
    with own_postgres(work) as port:
        for phase in options.phases:
            for database in options.databases:
                sizes = {"streams": options.sizes[:1], "tasks": [0]}.get(phase, options.sizes)
                for site in (Site(work, database, size, port) for size in sizes):
                    for figures in _MEASURES[phase](site) or ():
                        keep(results, {"database": database, "size": site.size} | figures)
    print(report(kept_in(results)))


_MEASURES = {
    "seed": Site.seed,
    "features": time_features,
    "streams": open_streams,
    "tasks": settled_tasks,
}

if __name__ == "__main__":
    main()
