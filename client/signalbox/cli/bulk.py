"""`signalbox inbox bulk`: many items in one command."""

from collections.abc import Callable
from typing import Any

import click

from signalbox.cli.session import PAGE_CAP, Group, Session, pass_session
from signalbox.cli.terminal import say
from signalbox.errors import SignalboxError
from signalbox.exchange import Document, given

bulk = Group("bulk", help="Mark many items at once.")


def selection_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--all-pages", is_flag=True, help=f"With --all-unread, go past {PAGE_CAP}."),
        click.option("--all-unread", is_flag=True, help="Every item that you have not read."),
        click.option("--ids", metavar="CSV", help="Item ids, separated by commas."),
    ]
    for option in options:
        command = option(command)
    return command


@bulk.command()
@selection_options
@pass_session
def read(session: Session, /, **selection: Any) -> None:
    """Mark items as read, for you alone."""
    _apply(session, _select(session, **selection), {"state": "read"})


@bulk.command()
@selection_options
@click.option("--action", help="What to record, such as acknowledged or dismissed.")
@pass_session
def resolve(session: Session, /, action: str | None, **selection: Any) -> None:
    """Close items for everyone. Those that wait for a decision are skipped."""
    _apply(session, _select(session, **selection), given(state="resolved", resolved_action=action))


def _select(session: Session, *, ids: str | None, all_unread: bool, all_pages: bool) -> list[str]:
    if ids is not None and all_unread:
        raise SignalboxError("--ids and --all-unread are mutually exclusive")
    if all_unread:
        return _unread(session, all_pages=all_pages)
    if ids is None:
        raise SignalboxError("either --ids <csv> or --all-unread is required")
    if chosen := [each.strip() for each in ids.split(",") if each.strip()]:
        return list(dict.fromkeys(chosen))
    raise SignalboxError(f'--ids parsed to empty list (got "{ids}")')


def _unread(session: Session, *, all_pages: bool) -> list[str]:
    rows = session.rows("inbox", state="unread", limit=None if all_pages else PAGE_CAP)
    if len(rows) == PAGE_CAP and not all_pages:
        raise SignalboxError(
            f"hit the {PAGE_CAP} unread-item page cap; no items were changed. "
            "Re-run with --all-pages to go through them all, or after clearing this batch, "
            "or pass --ids to target a specific subset"
        )
    return [row["id"] for row in rows]


def _apply(session: Session, ids: list[str], change: Document) -> None:
    totals: Document = {"updated": 0, "skipped": 0, "skipped_ids": [], "not_found": 0}
    for start in range(0, len(ids), PAGE_CAP):
        chunk = ids[start : start + PAGE_CAP]
        try:
            answer = session.call("POST", "inbox", "bulk", body={"ids": chunk, **change})
        except SignalboxError:
            if start:
                say(f"Stopped after {start} of {len(ids)}: {_summary(totals)}", err=True)
            raise
        totals = {name: total + answer[name] for name, total in totals.items()}
    session.show({**totals, "state": change["state"]}, lines=[_summary(totals)])


def _summary(totals: Document) -> str:
    return "{updated} updated · {skipped} skipped · {not_found} not found".format_map(totals)
