"""Lists as a model reads them."""

from collections.abc import Sequence
from datetime import datetime

from core.tables import csv_text

MOST_ROWS = 200
_CELL_CHARACTERS = 2_000


def capped_csv(header: str, rows: Sequence[Sequence[object]], *, advice: str = "") -> str:
    """Give it one row more than `MOST_ROWS`, if there is one, so that it can say so."""
    shown = [[_shortened(cell) for cell in row] for row in rows[:MOST_ROWS]]
    table = csv_text([header.split(","), *shown])
    if len(rows) > MOST_ROWS:
        table += f"\nThis list is capped: only the first {MOST_ROWS} rows are shown. {advice}"
    return table.rstrip()


def timestamp(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"


def _shortened(cell: object) -> object:
    if isinstance(cell, str) and len(cell) > _CELL_CHARACTERS:
        return f"{cell[:_CELL_CHARACTERS]}… [cut from {len(cell):,} characters]"
    return cell
