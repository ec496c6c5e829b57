"""`signalbox deploy` and `signalbox pull`: a brain's folder to the server and back."""

from dataclasses import asdict
from pathlib import Path

import click

from signalbox.cli.session import Command, Session, pass_session
from signalbox.cli.terminal import say
from signalbox.errors import SignalboxError
from signalbox.folders import LiveFile, read_folder, write_folder

folder_argument = click.argument(
    "folder", type=click.Path(file_okay=False, path_type=Path), default="."
)
brain_option = click.option("--brain", metavar="SLUG", required=True)


@click.command(cls=Command)
@folder_argument
@brain_option
@click.option("--dry-run", is_flag=True, help="Check and report, but change nothing.")
@click.option("--force", is_flag=True, help="Overwrite what the brain has learned since.")
@pass_session
def deploy(session: Session, folder: Path, brain: str, dry_run: bool, force: bool) -> None:
    """Check a brain folder and make it live, with its .env. The brain is created if new."""
    found = read_folder(folder)
    say(*(f"Left out {path}: {why}." for path, why in found.left_out.items()), err=True)
    body = {"files": found.files, "variables": found.variables, "dry_run": dry_run, "force": force}
    report = session.call("POST", "brains", brain, "deploy", body=body)
    session.show(report, lines=report["lines"])


@click.command(cls=Command)
@folder_argument
@brain_option
@click.option("--force", is_flag=True, help="Overwrite local edits that were never deployed.")
@pass_session
def pull(session: Session, folder: Path, brain: str, force: bool) -> None:
    """Write the live brain, with all it has learned, to a folder. Its .env stays on the server."""
    answer = session.call("GET", "brains", brain, "files")
    files = [LiveFile(each["path"], each["text"], each["digests"]) for each in answer["files"]]
    pulled = write_folder(folder, files, force=force)
    summary = " · ".join(f"{len(paths)} {fate}" for fate, paths in asdict(pulled).items())
    lines = [*(f"Wrote {path}" for path in pulled.written), summary]
    session.show(asdict(pulled), lines=lines, quiet=pulled.written)
    if pulled.kept:
        raise SignalboxError(
            f"Kept local edits that the server has never seen: {', '.join(pulled.kept)}. "
            "Deploy them, or pull with --force to lose them."
        )
