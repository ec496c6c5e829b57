from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from config.backups.key_file import key_file_of
from config.backups.saving import save_backup
from config.management.base import ServerCommand


class Command(ServerCommand):
    help = "Write one consistent archive of this instance, which may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> str:
        path = options["file"]
        manifest, key_file = save_backup(path), key_file_of(path)
        where = key_file if key_file.exists() else "SIGNALBOX_SECRET_KEY"
        return (
            f"Saved {sum(manifest.rows.values())} rows to {path}\n"
            f"The key to its secrets is in {where}. Keep that too, apart from the archive."
        )
