from argparse import ArgumentParser
from typing import Any

from accounts.models import KeyScope
from accounts.operations.tokens import issue_key
from accounts.queries import find_brain, find_organisation
from config.management.base import ServerCommand, operator_of


class Command(ServerCommand):
    help = "Make a brain key, and print it once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--org", required=True, metavar="SLUG")
        parser.add_argument("--brain", required=True, metavar="SLUG")
        parser.add_argument("--name", default="", help="what the event log calls this key")
        parser.add_argument(
            "--only",
            default=",".join(KeyScope),
            metavar="SCOPES",
            help="some of %(default)s; without it, the key has them all",
        )
        parser.add_argument("--can-approve", action="store_true", help="let it approve tasks")

    def handle(self, *args: Any, **options: Any) -> str:
        actor = operator_of(find_organisation(options["org"]))
        return issue_key(
            actor=actor,
            brain=find_brain(actor, options["brain"]),
            name=options["name"],
            scopes=options["only"].lower().replace(",", " ").split(),
            can_approve=options["can_approve"],
        )
