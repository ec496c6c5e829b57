"""`signalbox waitpoint` and `signalbox escalation`: deciding what an agent asked for."""

import json
import sys
from http import HTTPStatus

import click

from signalbox.cli.cards import request_card, task_card
from signalbox.cli.session import Group, Session, pass_session
from signalbox.cli.terminal import json_section, say
from signalbox.errors import Refused, SignalboxError
from signalbox.exchange import Document, given

waitpoint = Group("waitpoint", help="Approve or reject what an agent wants to do.")
escalation = Group("escalation", help="Answer an agent's question or request for a credential.")
routine = Group("routine", commands={"waitpoints": waitpoint}, hidden=True)

source_argument = click.argument("source", metavar="SOURCE_ID")
yes_option = click.option("--yes", "-y", is_flag=True, help="Don't ask. For scripts.")
reason_option = click.option("--reason", "--note", "--comment", help="Passed on to the agent.")
revision_option = click.option("--revision", type=int, help="Refuse if it has changed since.")


@waitpoint.command()
@source_argument
@click.option("--arguments", metavar="JSON", help="Approve with these arguments instead.")
@reason_option
@revision_option
@yes_option
@pass_session
def approve(
    session: Session,
    source: str,
    arguments: str | None,
    reason: str | None,
    revision: int | None,
    yes: bool,
) -> None:
    """Show what will run, ask, and approve exactly that."""
    edit = None if arguments is None else _parse_edit(arguments)
    card, shown = _look_at(session, source)
    _confirm(session, [*card, *json_section("Your edit, which will run instead", edit)], yes=yes)
    body = given(revision=shown if revision is None else revision, arguments=edit, reason=reason)
    _report(session, source, session.call("POST", "waitpoints", source, "approve", body=body))


@waitpoint.command()
@source_argument
@reason_option
@revision_option
@click.option("--yes", "-y", is_flag=True, expose_value=False, hidden=True)
@pass_session
def reject(session: Session, source: str, reason: str | None, revision: int | None) -> None:
    """Refuse it. Nothing runs."""
    body = given(revision=revision, reason=reason)
    _report(session, source, session.call("POST", "waitpoints", source, "reject", body=body))


@escalation.command()
@source_argument
@click.option("--action", type=click.Choice(["approve", "reject"]), required=True)
@click.option("--resolution", help="Your answer, or why not.")
@yes_option
@pass_session
def resolve(session: Session, source: str, action: str, resolution: str | None, yes: bool) -> None:
    """Approve or reject an escalation. At a terminal, approving shows it first and asks."""
    if action == "approve" and not yes and sys.stdin.isatty():
        _confirm(session, request_card(session.call("GET", "escalations", source)), yes=False)
    body = given(action=action, resolution=resolution)
    _report(session, source, session.call("POST", "escalations", source, "resolve", body=body))


def _look_at(session: Session, source: str) -> tuple[list[str], int | None]:
    """What would run, and its revision. A source id names either a task or an agent's request."""
    try:
        task = session.call("GET", "tasks", source)
    except Refused as refusal:
        if refusal.status != HTTPStatus.NOT_FOUND:
            raise
        item = session.call("GET", "waitpoints", source)
        return request_card(item), item["payload"].get("revision")
    return task_card(task), task["revision"]


def _parse_edit(text: str) -> Document:
    try:
        edit = json.loads(text)
    except ValueError as error:
        raise click.BadParameter(f"not JSON: {error}", param_hint="--arguments") from error
    if not isinstance(edit, dict):
        raise click.BadParameter("must be a JSON object", param_hint="--arguments")
    return edit


def _confirm(session: Session, card: list[str], *, yes: bool) -> None:
    aside = session.format != "table"
    if not (yes and session.format == "quiet"):
        say(*card, "", err=aside)
    try:
        confirmed = yes or click.confirm("Approve?", err=aside)
    except click.Abort:
        raise SignalboxError("Nothing was approved. In a script, pass --yes.") from None
    if not confirmed:
        raise SignalboxError("Nothing was approved.")


def _report(session: Session, source: str, answer: Document) -> None:
    if answer["status"] in {"PENDING", "AWAITING_APPROVAL"}:
        summary = f"Your approval is recorded. {source} still needs another approver."
    else:
        summary = f"{source} is {answer['status']}."
    session.show(answer, lines=[summary])
