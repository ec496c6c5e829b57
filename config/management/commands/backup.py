from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from config.backups.saving import save_backup
from config.management.base import ServerCommand


class Command(ServerCommand):
    help = "Write one consistent archive of this instance, which may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> str:
        manifest = save_backup(options["file"])
        return f"Saved {sum(manifest.rows.values())} rows to {options['file']}"
