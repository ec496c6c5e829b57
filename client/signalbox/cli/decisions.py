"""`signalbox waitpoint` and `signalbox escalation`: deciding what an agent asked for."""

import json
from decimal import Decimal

import click

from signalbox.cli.cards import cautions, request_card, task_card
from signalbox.cli.confirming import at_terminal, preview, yes_option
from signalbox.cli.session import Group, Session, pass_session
from signalbox.cli.terminal import json_section
from signalbox.errors import SignalboxError
from signalbox.exchange import Document, given

FIRST_REVISION = 1

waitpoint = Group("waitpoint", help="Approve or reject what an agent wants to do.")
escalation = Group("escalation", help="Answer an agent's question or request for a credential.")
routine = Group("routine", commands={"waitpoints": waitpoint}, hidden=True)

source_argument = click.argument("source", metavar="SOURCE_ID")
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
    card += json_section("Your edit, which will run instead", edit)
    revision = _confirm(session, card, shown=shown, named=revision, ask=not yes)
    body = given(revision=revision, arguments=edit, reason=reason)
    _report(session, source, session.call("POST", "waitpoints", source, "approve", body=body))


@waitpoint.command()
@source_argument
@reason_option
@revision_option
@click.option("--yes", "-y", is_flag=True, expose_value=False, hidden=True)
@pass_session
def reject(session: Session, source: str, reason: str | None, revision: int | None) -> None:
    """Refuse it, or take back an approval that the agent has not claimed. Nothing runs."""
    card, shown = _look_at(session, source)
    preview(session, card, ask=None, aside=True)
    body = given(revision=shown if revision is None else revision, reason=reason)
    _report(session, source, session.call("POST", "waitpoints", source, "reject", body=body))


@escalation.command()
@source_argument
@click.option("--action", type=click.Choice(["approve", "reject"]), required=True)
@click.option("--resolution", help="Your answer, or why not.")
@revision_option
@yes_option
@pass_session
def resolve(
    session: Session,
    source: str,
    action: str,
    resolution: str | None,
    revision: int | None,
    yes: bool,
) -> None:
    """Approve or reject an escalation. At a terminal, approving shows it first and asks."""
    item = session.call("GET", "escalations", source)
    card, shown = request_card(item), item["payload"].get("revision")
    if action == "approve":
        ask = at_terminal() and not yes
        revision = _confirm(session, card, shown=shown, named=revision, ask=ask, aside=not ask)
    else:
        preview(session, card, ask=None, aside=True)
    seen = shown if revision is None else revision
    body = given(action=action, resolution=resolution, revision=seen)
    _report(session, source, session.call("POST", "escalations", source, "resolve", body=body))


def _look_at(session: Session, source: str) -> tuple[list[str], int | None]:
    """What would run, and its revision. A source id names either a task or an agent's request."""
    if task := session.find("tasks", source):
        item = session.find("waitpoints", source) or {"payload": {}}
        return [*task_card(task), *cautions(item["payload"])], task["revision"]
    item = session.call("GET", "waitpoints", source)
    return request_card(item), item["payload"].get("revision")


def _parse_edit(text: str) -> Document:
    try:
        edit = json.loads(text, parse_float=_exact, parse_constant=_exact)
    except ValueError as error:
        raise click.BadParameter(f"not JSON: {error}", param_hint="--arguments") from error
    if not isinstance(edit, dict):
        raise click.BadParameter("must be a JSON object", param_hint="--arguments")
    return edit


def _exact(written: str) -> float:
    number = float(written)
    if not Decimal(written).is_finite() or Decimal(repr(number)) != Decimal(written):
        problem = f"{written} can't be sent exactly. Give it as a string."
        raise click.BadParameter(problem, param_hint="--arguments")
    return number


def _confirm(
    session: Session,
    card: list[str],
    *,
    shown: int | None,
    named: int | None,
    ask: bool,
    aside: bool = False,
) -> int | None:
    """Show the card, and return the revision that the person can be said to have read."""
    preview(session, card, ask="Approve?" if ask else None, aside=aside)
    if named is not None:
        return named
    # Unasked, they read it some time before this command ran, perhaps before it changed.
    if not ask and shown not in (None, FIRST_REVISION):
        raise SignalboxError(
            "Nothing was approved: this request has changed since it was made. "
            f"Read it, then pass --revision {shown}."
        )
    return shown


def _report(session: Session, source: str, answer: Document) -> None:
    if answer["status"] in {"PENDING", "AWAITING_APPROVAL"}:
        summary = f"You have signed {source}. It still needs another approver."
    else:
        summary = f"{source} is {answer['status']}."
    session.show(answer, lines=[summary])
