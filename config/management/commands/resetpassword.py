from argparse import ArgumentParser
from typing import Any

from accounts.operations.recovery import recover_account
from config.management.base import ServerCommand


class Command(ServerCommand):
    help = "Print a one-time link, good for an hour, at which someone sets a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument(
            "--remove-second-factor",
            action="store_true",
            help="for someone who has lost their authenticator and recovery codes",
        )

    def handle(self, *args: Any, **options: Any) -> str:
        return recover_account(
            email=options["email"], remove_second_factor=options["remove_second_factor"]
        )
