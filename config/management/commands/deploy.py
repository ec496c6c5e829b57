from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from accounts.queries import find_organisation
from brains import Folder
from config.management.base import ServerCommand, operator_of
from core.errors import NotFound
from engine.releases.deploying import deploy_brain
from runner.providers.retirements import with_retirements


class Command(ServerCommand):
    help = "Load a brain's folder, with its .env."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="the folder that holds brain-compose.yml")
        parser.add_argument("--org", required=True, metavar="SLUG")
        parser.add_argument("--brain", required=True, metavar="SLUG")
        parser.add_argument("--dry-run", action="store_true", help="report, but store nothing")
        parser.add_argument(
            "--force", action="store_true", help="overwrite learned changes and newer versions"
        )
        parser.add_argument(
            "--unset", action="append", default=[], metavar="NAME", help="forget this variable"
        )

    def handle(self, *args: Any, **options: Any) -> str:
        if not options["folder"].is_dir():
            raise NotFound(f"{options['folder']} is not a folder.")
        folder = Folder(options["folder"])
        report = deploy_brain(
            actor=operator_of(find_organisation(options["org"])),
            slug=options["brain"],
            files=folder,
            variables=folder.variables(),
            unset=options["unset"],
            dry_run=options["dry_run"],
            force=options["force"],
        )
        return "\n".join(with_retirements(report).lines())
