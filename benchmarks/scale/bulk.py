"""Work that has to read every row, and so is measured in rows a second."""

import json
import time
from collections.abc import Iterator
from zipfile import ZipFile

from benchmarks.scale.calls import Calls
from benchmarks.scale.sites import Site
from benchmarks.timing import Figures


def bulk_work(site: Site) -> Iterator[Figures]:
    with site.serving() as port:
        for name in ("runs", "tasks", "audit"):
            calls, began = Calls(site, port), time.perf_counter()
            text = calls.http.send("GET", f"/console/{name}/export/", None, calls.browser)
            yield _rate(site, f"export {name}", text.count(b"\n") / (time.perf_counter() - began))
    archive = site.instance.home / "backup.zip"
    began = time.perf_counter()
    site.instance.command("backup", str(archive))
    seconds = time.perf_counter() - began
    with ZipFile(archive) as backup:
        rows = sum(json.loads(backup.read("manifest.json"))["rows"].values())
    archive.unlink()
    yield _rate(site, "backup", rows / seconds)


def _rate(site: Site, work: str, rows_per_s: float) -> Figures:
    return site.label | {"measure": "bulk", "work": work, "per_s": round(rows_per_s)}
