"""`signalbox deploy` and `signalbox pull`: a brain's folder to the server and back."""

from dataclasses import asdict
from pathlib import Path

import click

from signalbox.cli.session import Command, Session, pass_session
from signalbox.cli.terminal import say
from signalbox.errors import SignalboxError
from signalbox.folders import read_folder
from signalbox.pulling import write_folder

folder_argument = click.argument(
    "folder", type=click.Path(file_okay=False, path_type=Path), default="."
)
brain_option = click.option("--brain", metavar="SLUG", required=True)


@click.command(cls=Command)
@folder_argument
@brain_option
@click.option("--dry-run", is_flag=True, help="Check and report, but change nothing.")
@click.option("--force", is_flag=True, help="Overwrite what the brain has learned since.")
@click.option("--unset", multiple=True, metavar="NAME", help="Forget this variable.")
@pass_session
def deploy(session: Session, /, folder: Path, brain: str, **options: object) -> None:
    """Check a brain folder and make it live, with its .env. The brain is created if new."""
    found = read_folder(folder)
    say(*(f"Left out {path}: {why}." for path, why in found.left_out.items()), err=True)
    body = {"files": found.files, "variables": found.variables, **options}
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
    pulled = write_folder(folder, answer["files"], answer["history"], force=force)
    lines = [
        *(f"Wrote {path}" for path in pulled.written),
        *(f"Removed {path}, which the brain no longer has" for path in pulled.removed),
        *(f"Kept your edit of {path}" for path in pulled.kept),
        " · ".join(f"{len(paths)} {fate}" for fate, paths in asdict(pulled).items()),
    ]
    session.show(asdict(pulled), lines=lines, quiet=pulled.written)
    if pulled.conflicting:
        raise SignalboxError(
            f"Not updated, to keep edits made here: {', '.join(pulled.conflicting)}. "
            "Pull into an empty folder to compare, or pull with --force to lose the edits."
        )
