from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from config.backups.restoring import restore_backup
from config.management.base import ServerCommand


class Command(ServerCommand):
    help = "Load a backup, made on either database, into an empty instance."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> str:
        manifest = restore_backup(options["file"])
        return f"Restored {sum(manifest.rows.values())} rows, as they were at {manifest.created_at}"
