from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import OperationalError

from accounts.actor import Actor
from accounts.models import Organisation
from config.migrating import migrate_if_needed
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

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            migrate_if_needed()
            return super().execute(*args, **options)
        except SignalboxError as refusal:
            raise CommandError(str(refusal)) from None
        except OperationalError as error:
            cause = " ".join(str(error).split())
            raise CommandError(f"The database can't be used: {cause}") from None


def operator_of(organisation: Organisation) -> Actor:
    """Whoever can run commands on the server can already read its database."""
    return Actor.system(organisation, name="server command")
