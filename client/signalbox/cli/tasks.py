"""`signalbox task`."""

import click

from signalbox.cli import decisions
from signalbox.cli.cards import task_card
from signalbox.cli.session import Group, Session, list_options, local_time, pass_session
from signalbox.exchange import Document

# A waiting task is decided as any waitpoint is, with its reference as the source id.
task = Group(
    "task", help="List, decide and assign tasks.", commands=[decisions.approve, decisions.reject]
)


@task.command("list")
@click.option("--status", type=str.upper, metavar="STATUS", help="Such as AWAITING_APPROVAL.")
@click.option("--brain", metavar="SLUG")
@click.option("--assigned-to", metavar="EMAIL")
@list_options
@pass_session
def list_tasks(session: Session, /, limit: int, all_pages: bool, **filters: str | None) -> None:
    """List tasks, newest first."""
    rows = session.rows("tasks", limit=None if all_pages else limit, **filters)
    session.show_list(rows, _columns, empty="No tasks.", key="reference")


@task.command()
@click.argument("reference")
@pass_session
def get(session: Session, reference: str) -> None:
    """Show a task, its entry and what it runs."""
    detail = session.call("GET", "tasks", reference)
    session.show(detail, lines=task_card(detail), quiet=[detail["reference"]])


@task.command()
@click.argument("reference")
@click.argument("email", required=False)
@click.option("--nobody", is_flag=True, help="Put the task back in the queue.")
@pass_session
def assign(session: Session, reference: str, email: str | None, nobody: bool) -> None:
    """Hand a task to a member."""
    if bool(email) == nobody:
        raise click.UsageError("Give either a member's EMAIL or --nobody.")
    answer = session.call("POST", "tasks", reference, "assign", body={"email": email})
    assignee = answer["assigned_to"] or "nobody"
    session.show(answer, lines=[f"{answer['reference']} is assigned to {assignee}."])


@task.command()
@click.argument("reference")
@pass_session
def events(session: Session, reference: str) -> None:
    """Show who did what to a task, oldest first."""
    rows = session.rows("tasks", reference, "events", limit=None)
    session.show_list(rows[::-1], _event_columns, empty="No events.")


def _columns(row: Document) -> Document:
    return {
        "reference": row["reference"],
        "status": row["status"],
        "brain": row["brain"],
        "workflow": row["workflow_code"],
        "assigned to": row["assigned_to"],
        "created": local_time(row["created_at"]),
        "entry": row["entry_title"],
    }


def _event_columns(event: Document) -> Document:
    return {
        "at": local_time(event["created_at"]),
        "who": event["actor"],
        "event": event["verb"],
        "detail": ", ".join(f"{name}={value}" for name, value in event["detail"].items()),
    }
