from argparse import ArgumentParser
from typing import Any

from accounts.operations.members import add_member
from accounts.operations.organisations import ensure_organisation
from accounts.operations.tokens import issue_token
from config.management.base import ServerCommand, operator_of
from core.transactions import atomically


class Command(ServerCommand):
    help = "Add a member and print their personal token. An unknown organisation is created."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--org", required=True, metavar="SLUG")
        parser.add_argument("--role", required=True, help="viewer, member, manager, admin or owner")
        parser.add_argument("--name", default="")
        parser.add_argument("--password", help="for signing in to the console")

    @atomically
    def handle(self, *args: Any, **options: Any) -> str:
        actor = operator_of(ensure_organisation(slug=options["org"]))
        member = add_member(
            actor=actor,
            email=options["email"],
            role=options["role"],
            name=options["name"],
            password=options["password"],
        )
        return issue_token(actor=actor, user=member.user, name="adduser")
