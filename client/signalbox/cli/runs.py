"""`signalbox run`."""

from collections.abc import Iterator

import click

from signalbox.cli.session import Group, Session, list_options, local_time, pass_session
from signalbox.cli.terminal import facts, json_section, section
from signalbox.exchange import Document

run = Group("run", help="Read runs and their grades.")


@run.command("list")
@click.option("--brain", metavar="SLUG")
@click.option("--workflow", metavar="CODE")
@click.option("--status", help="Queued, Running, AwaitingInput, Completed or Failed.")
@click.option("--band", help="green, orange or red.")
@click.option("--since", "created_since", metavar="TIME", help="An ISO 8601 date or time.")
@list_options
@pass_session
def list_runs(session: Session, /, limit: int, all_pages: bool, **filters: str | None) -> None:
    """List runs, newest first."""
    rows = session.rows("runs", limit=None if all_pages else limit, **filters)
    session.show_list(rows, _columns, empty="No runs.", key="reference")


@run.command()
@click.argument("reference")
@click.option("--steps", is_flag=True, help="Add the transcript.")
@pass_session
def get(session: Session, reference: str, steps: bool) -> None:
    """Show a run, named by reference, id or trace id."""
    detail = session.call("GET", "runs", reference)
    if steps:
        detail["steps"] = session.rows("runs", detail["id"], "steps", limit=None)
    session.show(detail, lines=_card(detail), quiet=[detail["reference"]])


def _columns(row: Document) -> Document:
    return {
        "reference": row["reference"],
        "grade": None if row["grading"] is None else f"{row['grading']} {row['band']}",
        "status": f"{row['status']} (incomplete)" if row["incomplete"] else row["status"],
        "brain": row["brain"],
        "created": local_time(row["created_at"]),
        "workflow": row["workflow_code"],
    }


def _card(detail: Document) -> Iterator[str]:
    about = {**_columns(detail), "finding": detail["inbox_entry_reference"]}
    yield from facts({label.capitalize(): value for label, value in about.items()})
    for part in ("input", "response", "error"):
        yield from section(part.capitalize(), detail[part])
    for number, step in enumerate(detail.get("steps", []), start=1):
        speaker = f"{number}. {step['role']} {step['tool_name']}".strip()
        yield from section(speaker, step["content"])
        yield from json_section(f"{speaker} calls", step["tool_calls"] or None)
