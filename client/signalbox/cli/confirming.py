"""Showing a person what a command will touch, and asking them, before it acts."""

import sys

import click

from signalbox.cli.session import Session
from signalbox.cli.terminal import say
from signalbox.errors import SignalboxError

yes_option = click.option("--yes", "-y", is_flag=True, help="Don't ask. For scripts.")


def at_terminal() -> bool:
    return sys.stdin.isatty()


def preview(session: Session, lines: list[str], *, ask: str | None, aside: bool = False) -> None:
    """With a question to `ask`, only a yes returns. `aside` keeps it all out of the output."""
    aside = aside or session.format != "table"
    if ask or session.format != "quiet":
        say(f"Organisation: {session.organisation()}", *lines, "", err=aside)
    try:
        confirmed = not ask or click.confirm(ask, err=aside)
    except click.Abort:
        raise SignalboxError("Nothing was changed. In a script, pass --yes.") from None
    if not confirmed:
        raise SignalboxError("Nothing was changed.")
