from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from config.backups.key_file import key_file_of
from config.backups.restoring import restore_backup
from config.management.base import ServerCommand


class Command(ServerCommand):
    help = "Load a backup, made on either database, into an empty instance."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> str:
        manifest, lost = restore_backup(options["file"])
        done = f"Restored {sum(manifest.rows.values())} rows, as they were at {manifest.created_at}"
        if not lost:
            return done
        advice = (
            f"This backup's key is in neither {key_file_of(options['file'])} nor "
            "SIGNALBOX_SECRET_KEY. Restore it with its key into another empty instance, "
            "or enter these secrets again:"
        )
        return "\n".join([done, advice, *(f"- {line}" for line in lost)])
