"""`signalbox login`, `logout` and `whoami`."""

import os
import sys
from dataclasses import replace

import click

from signalbox.cli.session import Command, Session, pass_session
from signalbox.cli.terminal import facts, say
from signalbox.credentials import DEFAULT_URL, find_credentials, login_path, save_login
from signalbox.errors import SignalboxError
from signalbox.exchange import Document


@click.command(cls=Command)
@click.argument("url", required=False)
@click.option("--token", help="A personal token. Leave it out to be asked, or pipe it in.")
@pass_session
def login(session: Session, url: str | None, token: str | None) -> None:
    """Check a personal token and remember it. Make one on your profile page in the console."""
    url = url or session.server or os.environ.get("SIGNALBOX_URL") or DEFAULT_URL
    token = token or os.environ.get("SIGNALBOX_TOKEN") or _ask_for_token(url)
    session.credentials = find_credentials(url, token)
    me = session.call("GET", "me")
    organisation = _choose(me["organisations"], session.workspace)
    save_login(replace(session.credentials, organisation=organisation["id"]))
    summary = f"Logged in to {organisation['name']} at {session.credentials.url} as {me['email']}."
    session.show(me, lines=[summary])


@click.command(cls=Command)
def logout() -> None:
    """Forget the saved token. To revoke it, use your profile page in the console."""
    login_path().unlink(missing_ok=True)
    say("Logged out.")


@click.command(cls=Command)
@pass_session
def whoami(session: Session) -> None:
    """Show who the token belongs to, and their organisations."""
    me = session.call("GET", "me")
    roles = ", ".join(f"{each['slug']} ({each['role']})" for each in me["organisations"])
    about = {"Server": session.credentials.url, "Email": me["email"], "Organisations": roles}
    session.show(me, lines=facts(about), quiet=[me["email"]])


def _ask_for_token(url: str) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(f"Personal token for {url}", hide_input=True, err=True))
    if token := sys.stdin.readline().strip():
        return token
    raise SignalboxError("No token was given. Pipe one in, or pass --token.")


def _choose(organisations: list[Document], wanted: str | None) -> Document:
    matches = [each for each in organisations if wanted in (None, each["slug"], each["id"])]
    if len(matches) == 1:
        return matches[0]
    slugs = ", ".join(each["slug"] for each in organisations)
    raise SignalboxError(f"Choose an organisation with --org. Yours are: {slugs}.")
