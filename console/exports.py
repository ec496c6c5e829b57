"""A list as a CSV download that stays text in a spreadsheet."""

import json
from collections.abc import AsyncIterator, Mapping
from datetime import datetime
from operator import attrgetter
from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from core.paging import page_of
from core.tables import csv_text, inert
from core.threads import in_database

_BATCH = 1000
# Without it, Excel reads UTF-8 as its own code page.
_BYTE_ORDER_MARK = "\ufeff"


def csv_download(
    name: str, rows: QuerySet[Any], fields: Mapping[str, str]
) -> StreamingHttpResponse:
    """Every row, newest first, read a batch at a time so that any number of them fits."""
    zone = timezone.get_current_timezone()
    cells = attrgetter(*fields.values())

    def written(cell: object) -> object:
        if isinstance(cell, datetime):
            return cell.astimezone(zone).isoformat(timespec="seconds")
        if isinstance(cell, dict):
            return json.dumps(cell, ensure_ascii=False) if cell else ""
        return inert(cell)

    def batch(cursor: str | None) -> tuple[str, str | None]:
        page = page_of(rows, limit=_BATCH, cursor=cursor)
        return csv_text(map(written, cells(row)) for row in page.rows), page.next_cursor

    async def chunks(cursor: str | None, opening: str) -> AsyncIterator[bytes]:
        yield opening.encode()
        while cursor:
            text, cursor = await in_database(batch, cursor)
            yield text.encode()

    first, cursor = batch(None)
    filename = f"{name}-{timezone.localdate()}.csv"
    return StreamingHttpResponse(
        chunks(cursor, _BYTE_ORDER_MARK + csv_text([list(fields)]) + first),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )
