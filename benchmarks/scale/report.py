"""The tables of the scale benchmark, with each target met or missed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from benchmarks.results import markdown, number
from benchmarks.scale.features import STOCK_ADMIN
from benchmarks.timing import Figures

MOST_GROWTH = 2
MOST_TIMES_STOCK = 3
MOST_PAGE_BYTES = 100_000
MOST_LOST_TO_STREAMS = 0.2

Column = tuple[str, int]
Timings = dict[tuple[str, str], dict[Column, Figures]]


def report(results: Sequence[Figures]) -> str:
    timings: Timings = defaultdict(dict)
    for row in results:
        if "feature" in row:
            timings[row["interface"], row["feature"]][row["database"], row["size"]] = row
    verdicts = [*_growth(timings), *_pages(timings), *_throughput(results)]
    return "\n".join([_table(timings), "", *verdicts])


def _table(timings: Timings) -> str:
    columns = sorted({column for measured in timings.values() for column in measured})
    heading = ["Interface", "Feature, p50 ms", *(f"{name} {size:,}" for name, size in columns)]
    rows = (
        [*names, *(number(measured.get(column, {}).get("p50_ms")) for column in columns)]
        for names, measured in timings.items()
    )
    return markdown(heading, rows)


def _growth(timings: Timings) -> Iterator[str]:
    small, large = ("postgresql", 100_000), ("postgresql", 1_000_000)
    growth = {
        ": ".join(names): measured[large]["p50_ms"] / measured[small]["p50_ms"]
        for names, measured in timings.items()
        if small in measured and large in measured and names[1] != STOCK_ADMIN
    }
    yield from _verdict("Growth from 100,000 to 1,000,000 on PostgreSQL", growth, MOST_GROWTH)


def _pages(timings: Timings) -> Iterator[str]:
    stock = timings.get(("baseline", STOCK_ADMIN), {})
    pages = {name: each for (interface, name), each in timings.items() if interface == "console"}
    for column in sorted(stock):
        # The stock list counts its table, so its time on a large one would be too kind a measure.
        quickest = min(row["p50_ms"] for row in stock.values() if row["database"] == column[0])
        times = {name: each[column]["p50_ms"] / quickest for name, each in pages.items()}
        target = "Pages against the stock admin on {} {:,}".format(*column)
        yield from _verdict(target, times, MOST_TIMES_STOCK)
    sizes = {name: max(row["bytes"] for row in each.values()) for name, each in pages.items()}
    yield from _verdict("Bytes of HTML", sizes, MOST_PAGE_BYTES)


def _throughput(results: Sequence[Figures]) -> Iterator[str]:
    for row in results:
        if row.get("measure") == "tasks":
            yield "Tasks a second on {database} with {workers} worker(s): {per_s}".format(**row)
        if row.get("measure") == "bulk":
            yield "Rows a second on {database} at {size:,}, {work}: {per_s:,}".format(**row)
        if row.get("measure") == "streams":
            lost = {"lists": 1 - row["crowded_per_s"] / row["alone_per_s"]}
            target = f"Share of rate lost to 1,000 waiting connections on {row['database']}"
            yield from _verdict(target, lost, MOST_LOST_TO_STREAMS)


def _verdict(target: str, figures: dict[str, float], most: float) -> Iterator[str]:
    if figures:
        over = [name for name, figure in figures.items() if figure > most]
        named = over or [max(figures, key=figures.__getitem__)]
        listed = "; ".join(f"{name} {number(figures[name])}" for name in named)
        outcome = f"MISSED by {len(over)} of {len(figures)}:" if over else "met. The worst is"
        yield f"{target}, at most {most:,}: {outcome} {listed}"
