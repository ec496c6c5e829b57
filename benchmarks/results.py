"""Keeping figures as lines of JSON, and printing tables."""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.timing import Figures

DEFAULT_WORK = Path("/var/tmp/signalbox-bench")  # on disk, as /tmp may not be


def keep(path: Path, figures: Figures) -> None:
    context = {
        "at": datetime.now(UTC).isoformat(timespec="seconds"),
        "load_average": round(os.getloadavg()[0], 1),
    }
    line = json.dumps(figures | context)
    print(line, file=sys.stderr, flush=True)
    with path.open("a") as results:
        print(line, file=results)


def kept_in(path: Path) -> list[Figures]:
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def number(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def markdown(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
