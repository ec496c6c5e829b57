"""`signalbox inbox`: the feed of everything that needs a person."""

import click

from signalbox.cli.bulk import bulk
from signalbox.cli.cards import item_card
from signalbox.cli.confirming import at_terminal, preview, yes_option
from signalbox.cli.session import Group, Session, list_options, local_time, pass_session
from signalbox.cli.terminal import facts, section
from signalbox.exchange import Document, given

inbox = Group("inbox", help="Read and clear the feed.", commands=[bulk])
FAR_REACHING = {"retry_all", "roll_back"}
item_argument = click.argument("item", metavar="ID")


@inbox.command("list")
@click.option(
    "--state",
    type=click.Choice(["unread", "read", "resolved", "active", "all"]),
    default="unread",
    show_default=True,
)
@click.option("--kind", help="waitpoint, escalation, run_needs_human, failed_run or message.")
@list_options
@pass_session
def list_items(session: Session, state: str, kind: str | None, limit: int, all_pages: bool) -> None:
    """List your items, newest first."""
    rows = session.rows("inbox", state=state, kind=kind, limit=None if all_pages else limit)
    empty = "No items." if state == "all" else f"No {state} items."
    session.show_list(rows, _columns, empty=empty)


@inbox.command()
@item_argument
@pass_session
def get(session: Session, item: str) -> None:
    """Show one item with its body and payload."""
    detail = session.call("GET", "inbox", item)
    session.show(detail, lines=item_card(detail), quiet=[detail["id"]])


@inbox.command()
@pass_session
def count(session: Session) -> None:
    """Print the number on your bell."""
    answer = session.call("GET", "inbox", "count")
    number = [str(answer["unread_count"])]
    session.show(answer, lines=number, quiet=number)


@inbox.command()
@item_argument
@pass_session
def read(session: Session, item: str) -> None:
    """Mark an item as read, for you alone."""
    _mark(session, item, "read")


@inbox.command()
@item_argument
@pass_session
def unread(session: Session, item: str) -> None:
    """Take your read mark off an item."""
    _mark(session, item, "unread")


@inbox.command()
@item_argument
@click.option("--action", help="What to record, such as acknowledged or dismissed.")
@pass_session
def resolve(session: Session, item: str, action: str | None) -> None:
    """Close an item for everyone. This decides nothing, so a live decision is refused."""
    _mark(session, item, "resolved", action)


@inbox.command()
@item_argument
@pass_session
def archive(session: Session, item: str) -> None:
    """Resolve an item as archived."""
    _mark(session, item, "resolved", "archived")


@inbox.command()
@item_argument
@click.option("--action", required=True, help="One that `inbox get` lists, such as answer.")
@click.option("--input", "text", help="Your answer.")
@yes_option
@pass_session
def act(session: Session, item: str, action: str, text: str | None, yes: bool) -> None:
    """Do one of the actions that an item offers, and print the receipt.

    One that touches several things shows them first and, at a terminal, asks.
    """
    if action in FAR_REACHING:
        lines = _reach_of(session, session.call("GET", "inbox", item), action)
        preview(session, lines, ask="Go ahead?" if at_terminal() and not yes else None, aside=True)
    answer = session.call("POST", "inbox", item, "act", body=given(action=action, input=text))
    lines = [f"{answer['id']} is {answer['state']}.", *facts(answer["receipt"])]
    session.show(answer, lines=lines)


def _reach_of(session: Session, item: Document, action: str) -> list[str]:
    lines = item_card(item)
    if action == "retry_all" and item["kind"] == "failed_run":
        for id in (item["source_id"], *item["payload"].get("earlier_source_ids", ())):
            if run := session.find("runs", id):  # One that has been pruned is not retried.
                heading = f"To retry: run {run['reference']} of {run['workflow_code']}"
                lines += section(heading, run["input"] or "(no input)")
    return lines


def _mark(session: Session, item: str, state: str, action: str | None = None) -> None:
    answer = session.call("PATCH", "inbox", item, body=given(state=state, resolved_action=action))
    session.show(answer, lines=[f"{answer['id']} is {answer['state']}."])


def _columns(item: Document) -> Document:
    repeats = item.get("count", 1)
    return {
        "id": item["id"],
        "state": item["state"],
        "kind": item["kind"],
        "priority": item["priority"],
        "from": item.get("sender_name"),
        "created": local_time(item["created_at"]),
        "title": f"{item['title']} ({repeats} times)" if repeats > 1 else item["title"],
    }
