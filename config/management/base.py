import gc
import os
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import OperationalError

from accounts.actor import Actor
from accounts.models import Organisation
from config.data_folder import served_address
from config.interpreter import tune_collector
from config.migrating import migrate_if_needed, require_usable_database
from config.stored_secrets import require_right_key
from core.errors import SignalboxError


class ServerCommand(BaseCommand):
    """Migrates first if it must, and fails with one plain line."""

    requires_system_checks = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def run_from_argv(self, argv: list[str]) -> None:
        tune_collector()  # walking what importing makes would double the time that it takes
        super().run_from_argv(argv)
        gc.freeze()  # nor need it be walked on the way out

    def execute(self, *args: Any, **options: Any) -> Any:
        if not os.environ.get("SIGNALBOX_PUBLIC_URL"):
            settings.PUBLIC_URL = served_address(settings.DATA_FOLDER) or settings.PUBLIC_URL
        try:
            self.prepare()
            return super().execute(*args, **options)
        except SignalboxError as refusal:
            raise CommandError(str(refusal)) from None
        except OperationalError as error:
            cause = " ".join(str(error).split())
            raise CommandError(f"The database can't be used: {cause}") from None

    def prepare(self) -> None:
        """The checks come first, so that a refusal leaves the database as it was."""
        require_usable_database()
        require_right_key()
        migrate_if_needed()


def operator_of(organisation: Organisation) -> Actor:
    """Whoever can run commands on the server can already read its database."""
    return Actor.system(organisation, name="server command")
