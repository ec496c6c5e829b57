from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from config.backups.lost_secrets import clear_lost_secrets
from config.management.base import ServerCommand
from config.migrating import migrate_if_needed, require_usable_database
from config.stored_secrets import is_key_of_database, reencrypt_secrets
from core.errors import Conflict, Invalid


class Command(ServerCommand):
    help = "Move every stored secret to the key that is set. Stop servers and workers first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        old = parser.add_mutually_exclusive_group(required=True)
        old.add_argument(
            "--old-key-file", type=Path, metavar="FILE", help="holds the old key; may be /dev/stdin"
        )
        old.add_argument(
            "--old-key-lost",
            action="store_true",
            help="clear every stored secret, and list what to enter again",
        )

    def prepare(self) -> None:
        require_usable_database()

    def handle(self, *args: Any, **options: Any) -> str:
        return _start_afresh() if options["old_key_lost"] else _move(options["old_key_file"])


def _move(old_key_file: Path) -> str:
    try:
        old_key = old_key_file.read_text(errors="replace").strip("\r\n")
    except OSError as error:
        raise Invalid(f"Can't read {old_key_file}: {error.strerror}.") from None
    if old_key == settings.SECRET_KEY:
        raise Invalid("That key is the one in use. Set SIGNALBOX_SECRET_KEY to the new one.")
    if not (moved := reencrypt_secrets(old_key=old_key)):
        raise Conflict(f"Nothing was changed: no secret is encrypted under {old_key_file}'s key.")
    return f"Moved {moved} secrets to the new key. Everyone must sign in again."


def _start_afresh() -> str:
    if is_key_of_database(settings.SECRET_KEY):
        raise Conflict("Nothing was cleared: the key that is set reads this database's secrets.")
    migrate_if_needed()
    lost = clear_lost_secrets(because="the server's secret key was lost")
    return "\n".join(["These secrets were cleared:", *lost])
