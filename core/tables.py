"""CSV, for models to read and for spreadsheets to open."""

import csv
import io
from collections.abc import Iterable

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """One record a row, each ended by a newline. None is an empty cell."""
    lines = []
    for row in rows:
        line = io.StringIO()
        # The default ending makes the writer quote a lone CR as well as LF.
        csv.writer(line).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
    return "".join(lines)


def inert(cell: object) -> object:
    """The cell, marked as text if a spreadsheet would run it as a formula."""
    if isinstance(cell, str) and (
        cell.lstrip().startswith(_FORMULA_STARTS) or cell.startswith(("\t", "\r"))
    ):
        return f"'{cell}"
    return cell
