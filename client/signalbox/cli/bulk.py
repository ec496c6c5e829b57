"""`signalbox inbox bulk`: many items in one command."""

from collections.abc import Callable, Iterable
from typing import Any
from uuid import UUID

import click

from signalbox.cli.cards import item_summary
from signalbox.cli.confirming import at_terminal, preview, yes_option
from signalbox.cli.session import PAGE_CAP, Group, Session, pass_session
from signalbox.cli.terminal import say
from signalbox.errors import SignalboxError
from signalbox.exchange import Document, given

DECISIONS = {"waitpoint", "escalation", "run_needs_human"}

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
    items = _select(session, **selection)
    preview(session, _listing("To mark as read", items.values()), ask=None, aside=True)
    _apply(session, list(items), {"state": "read"})


@bulk.command()
@selection_options
@click.option("--action", help="What to record, such as acknowledged or dismissed.")
@yes_option
@pass_session
def resolve(session: Session, /, action: str | None, yes: bool, **selection: Any) -> None:
    """Close items for everyone, skipping decisions. At a terminal, it lists them and asks."""
    items = _select(session, **selection)
    found = list(filter(None, items.values()))
    news = [each for each in found if each["kind"] not in DECISIONS]
    decisions = [each for each in found if each["kind"] in DECISIONS]
    lines = [*_listing("To resolve for everyone", news), *_listing("To skip", decisions)]
    ask = "Resolve?" if news and at_terminal() and not yes else None
    preview(session, lines, ask=ask, aside=True)
    _apply(session, list(items), given(state="resolved", resolved_action=action))


def _listing(heading: str, items: Iterable[Document | None]) -> list[str]:
    lines = [line for each in items if each for line in item_summary(each)]
    return ["", f"{heading}:", *lines] if lines else []


def _select(
    session: Session, *, ids: str | None, all_unread: bool, all_pages: bool
) -> dict[str, Document | None]:
    """Each item by its id, or None if there is no such item."""
    if ids is not None and all_unread:
        raise SignalboxError("--ids and --all-unread are mutually exclusive")
    if all_unread:
        return _unread(session, all_pages=all_pages)
    if ids is None:
        raise SignalboxError("either --ids <csv> or --all-unread is required")
    if chosen := [each.strip() for each in ids.split(",") if each.strip()]:
        return {each: _find(session, each) for each in dict.fromkeys(chosen)}
    raise SignalboxError(f'--ids parsed to empty list (got "{ids}")')


def _unread(session: Session, *, all_pages: bool) -> dict[str, Document | None]:
    rows = session.rows("inbox", state="unread", limit=None if all_pages else PAGE_CAP)
    if len(rows) == PAGE_CAP and not all_pages:
        raise SignalboxError(
            f"hit the {PAGE_CAP} unread-item page cap; no items were changed. "
            "Re-run with --all-pages to go through them all, or after clearing this batch, "
            "or pass --ids to target a specific subset"
        )
    # A row has no arguments.
    return {r["id"]: _find(session, r["id"]) if r["kind"] in DECISIONS else r for r in rows}


def _find(session: Session, id: str) -> Document | None:
    try:
        return session.find("inbox", str(UUID(id)))
    except ValueError:
        return None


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
